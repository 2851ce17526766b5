"""The Report Card: every statistic of a study, gathered and weighed."""
