"""What an answer would write, and how to say so. Findings promise it, and decisions carry it out."""
