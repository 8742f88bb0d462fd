"""Ways of inducing constraints, beside the phonotactic learner."""
