"""The vocabulary, as plain records."""
