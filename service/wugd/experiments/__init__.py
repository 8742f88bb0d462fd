"""Wug experiments: their words, their file, their participants and their responses."""
