"""Learning alternations from pairs of words."""
