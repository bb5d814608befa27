"""Markets: who arrives, what they want, and the best that a seller could do."""
