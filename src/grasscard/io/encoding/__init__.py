"""From texts to numbers: labels to the codes of a scale, and names to raters."""
