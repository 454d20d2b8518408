"""Plain values: documents, labels, settings and what a run fitted."""
