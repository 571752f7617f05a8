"""Turning each format of file into a grid of text."""
