"""True labels that come apart from the ratings, and their matching to subjects."""
