"""What reviewers are told about the listings that no key matched. Nothing here decides a match by score."""
