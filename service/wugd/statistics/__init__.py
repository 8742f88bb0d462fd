"""Inference from fits and predictions. Each module imports SciPy only where it needs it."""
