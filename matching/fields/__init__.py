"""What is tracked about a listing: the registry of fields, and their kinds."""
