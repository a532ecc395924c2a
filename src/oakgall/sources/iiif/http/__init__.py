"""Asking a server: where a request may go, when, and what a refusal means.

Nothing here is imported until something has to be fetched, so work on local files does not wait for it.
"""
