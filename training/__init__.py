"""Rebuilds what is learned in oakgall. Not part of the installed package."""
