"""Planning a study: how many subjects and raters an aim needs.

`studies` stands for every outcome of one design. `chance`, `bands` and `icc` read them as the card
would, which gives the `power`. `solve` then varies the unknown.
"""
