"""Tests of a study: chance, unequal raters, dependence, true labels and tie-breakers."""
