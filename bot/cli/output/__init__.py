"""How results, explanations and the digest are printed."""
