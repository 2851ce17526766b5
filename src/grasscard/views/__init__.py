"""Results as words, tables, pictures and pages."""
