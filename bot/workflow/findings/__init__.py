"""Working out the questions for reviewers, and the cards that show them."""
