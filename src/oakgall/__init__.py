"""Which woodblock printed this? Which ink wrote this?"""
