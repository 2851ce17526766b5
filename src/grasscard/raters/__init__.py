"""What the ratings say about individual raters."""
