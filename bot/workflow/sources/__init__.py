"""Adding, trying and scheduling sources, and how they are doing."""
