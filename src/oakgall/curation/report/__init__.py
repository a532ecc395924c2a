"""Write a collection's findings as HTML. `ornaments` and `inks` choose what the templates show."""
