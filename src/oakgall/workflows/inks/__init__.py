"""What a user asks about inks."""
