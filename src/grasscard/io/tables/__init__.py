"""What every source becomes: named columns of text, in memory or in a lazy frame."""
