"""A scrape, step by step: the source's job, its lists and its detail pages."""
