"""Which block printed this? Arrays in, records out."""
