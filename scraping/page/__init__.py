"""What a visitor sees on a page: its tree, its tables, and its text as blocks with their context."""
