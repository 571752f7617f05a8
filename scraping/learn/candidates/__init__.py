"""The ways in which a page might be read for a value that it is known to hold."""
