"""Train a reader, and answer with it."""
