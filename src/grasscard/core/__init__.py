"""What everything stands on: the scale, the tally, counting, resampling and errors."""
