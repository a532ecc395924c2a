"""Train the network that finds writing, on pages with ink masks."""
