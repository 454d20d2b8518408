"""Score any model's answers: how often they are right, and how often they contradict each other."""
