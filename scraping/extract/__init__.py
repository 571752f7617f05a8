"""Reading values out of one page."""
