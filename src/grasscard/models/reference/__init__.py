"""The reference model, and where a study stands against it."""
