"""Importing, exporting and checking the catalogue."""
