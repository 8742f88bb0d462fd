# Generated from wugd.operations by `make generate`. Do not edit.
