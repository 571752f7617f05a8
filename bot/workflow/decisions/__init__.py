"""Planning, carrying out and undoing reviewers' decisions."""
