"""Pairing one source's listings by exact keys."""
