"""Generated from proto/wugd/v1 by `make generate`."""
