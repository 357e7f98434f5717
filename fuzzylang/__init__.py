"""Fuzzy IF-THEN rule bases as text."""

__version__ = "0.1.0"
