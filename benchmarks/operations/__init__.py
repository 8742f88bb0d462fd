"""Every operation through every door, on inputs that nothing was tuned to."""
