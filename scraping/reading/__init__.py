"""Where a page is parsed: in a worker, and only if it has changed."""
