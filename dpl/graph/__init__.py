"""The factor graph over each question's candidate sets, and inference in it."""
