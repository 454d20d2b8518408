"""The built-in factors, a file a family. Presets choose among them by name."""
