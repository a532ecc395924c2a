"""Train the network that reads damage, on real impressions in which losses have been planted."""
