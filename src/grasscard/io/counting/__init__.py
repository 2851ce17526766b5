"""From rows to tallies. Every check of a row is in `rows`; an engine only reduces them."""
