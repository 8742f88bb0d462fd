"""Error-driven and constructive ways of inducing constraints."""
