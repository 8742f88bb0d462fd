"""What a set of constraints allows, and how easily each language is learned."""
