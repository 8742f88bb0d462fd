"""Constraint-based phonology: generate candidates, count violations, fit and predict."""

# The names live in __init__.pyi, and each is imported on first use, so that a command loads only
# what it runs.
import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
