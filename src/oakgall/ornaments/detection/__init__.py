"""Where are the ornaments? `detect` answers for an image, and `scans` makes their working pictures."""
