"""The stored collection: a folder with a SQLite database, and a cache that is derived from it."""

from oakgall.collection.database import Collection

__all__ = ["Collection"]
