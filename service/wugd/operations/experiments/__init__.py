"""Designing, running and scoring wug tests."""
