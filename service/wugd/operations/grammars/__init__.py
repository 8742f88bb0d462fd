"""Using a grammar: tableaux, predictions, parses and saved models."""
