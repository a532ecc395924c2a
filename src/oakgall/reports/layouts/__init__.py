"""What each page shows, in which order and at what size. The templates only mark it up."""
