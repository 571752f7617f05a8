"""The team's listings: the default collection, or their own as a mapping file describes it."""
