"""Ways to look inside a run."""
