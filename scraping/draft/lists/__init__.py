"""Finding the list of courses on a page, and its fields."""
