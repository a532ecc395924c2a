"""What users bring, read into pages, captures and catalogue data."""
