"""Jobs and keys."""
