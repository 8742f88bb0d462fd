"""Load tests with locust: `python -m benchmarks.load`."""
