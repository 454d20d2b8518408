"""A reader: its heads, its networks, its folder, and how it answers."""
