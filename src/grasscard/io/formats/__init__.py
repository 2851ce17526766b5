"""From bytes and Python objects to tables, one module a format."""
