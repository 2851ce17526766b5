"""`Ratings`: a tally with the way back to its subjects and the record of how it was read."""
