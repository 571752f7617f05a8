"""What a browser makes of HTML: its tree, the cells of its tables, and what is shown."""
