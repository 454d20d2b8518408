"""A run's data, its folder and its scores."""
