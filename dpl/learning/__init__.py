"""Learning weights, the classifier and the extractor. docs/model.md gives the equations."""
