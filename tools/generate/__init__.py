"""Writes the files that follow from the operations' requests and results."""
