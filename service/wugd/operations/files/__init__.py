"""Reading, converting and drawing files."""
