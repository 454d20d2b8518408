"""Voting, labelling and extracting, in batches that can be resumed or sent to Ray."""
