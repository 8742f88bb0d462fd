"""Learning a phonotactic grammar from words, and putting one to use."""
