"""Which ink wrote this? Arrays in, records out."""
