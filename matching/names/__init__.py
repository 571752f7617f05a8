"""Course names: their words, and the key that they are matched by."""
