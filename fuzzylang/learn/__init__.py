"""Learning a rule file from data."""
