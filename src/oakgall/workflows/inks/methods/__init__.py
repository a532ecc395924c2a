"""Run the two methods on captures: `measuring` reads for `spectrum`, and `sampling` for `texture`."""
