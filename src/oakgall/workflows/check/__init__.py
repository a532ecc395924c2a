"""Verify a collection, and repair what can be derived again."""
