"""The science: arrays in, records out. Nothing here reads a user's file, a database or the network."""
