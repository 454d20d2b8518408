"""Read a collection of documents, and find each question's passages in it."""
