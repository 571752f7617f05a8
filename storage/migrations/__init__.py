"""Bringing a database that an earlier release wrote up to today's format."""
