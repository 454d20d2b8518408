"""The machine: the cache, safe writing, lists on disk and progress bars."""
