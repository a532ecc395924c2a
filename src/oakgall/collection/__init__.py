"""The stored collection: its schema, its queries and its search index."""
