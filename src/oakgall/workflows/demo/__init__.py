"""Run both jobs on specimens."""
