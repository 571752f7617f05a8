"""Asking for runs, carrying them out and reporting them."""
