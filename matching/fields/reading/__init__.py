"""The readers of free text that are too long to share a module with their kind."""
