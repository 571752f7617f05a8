"""Drafts source files: by detection, by learning from known values, and by repair."""
