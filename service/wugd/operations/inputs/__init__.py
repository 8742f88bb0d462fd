"""What requests share: data, grammars, classes of constraints and units."""
