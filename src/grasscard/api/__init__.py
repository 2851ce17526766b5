"""The public functions. Each reads its input, checks its arguments and calls the statistics."""
