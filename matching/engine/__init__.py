"""The columnar engine: exact keys as integers, over every listing at once."""
