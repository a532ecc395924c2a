"""The stored collection: a folder with a SQLite database, and a cache that is derived from it."""
