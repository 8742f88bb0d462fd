"""Programs for developing wugd. They are not installed with it."""
