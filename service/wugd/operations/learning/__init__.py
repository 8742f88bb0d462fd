"""Learning weights and rankings."""
