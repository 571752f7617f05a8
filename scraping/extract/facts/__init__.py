"""A course's facts on its own page: found by their label, or by what kind of fact they are."""
