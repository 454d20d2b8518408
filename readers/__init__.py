"""Readers that answer from the evidence, and do not contradict themselves when a question is turned round."""
