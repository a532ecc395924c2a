"""What every result shares: tables, HTML, the style of figures, and wording."""
