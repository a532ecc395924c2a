"""Which block printed this? One module for each question, with its function, result, rows and figure."""
