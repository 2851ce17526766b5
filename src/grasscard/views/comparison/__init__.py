"""A comparison of conditions: its opening `reading`, its `tables` and its `paragraph`."""
