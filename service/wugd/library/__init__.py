"""The functions that `import wugd` offers: each opens any files, then runs one operation."""
