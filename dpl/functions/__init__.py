"""Labeling functions and factors: writing them, choosing them and asking them."""
