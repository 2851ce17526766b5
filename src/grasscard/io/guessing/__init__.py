"""Which part each row and column plays. The words and thresholds are in `io.rules`."""
