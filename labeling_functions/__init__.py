"""The built-in labeling functions, a file a family. Presets choose among them by name."""
