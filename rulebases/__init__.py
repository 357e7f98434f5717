"""Shipped rule bases, each with synthetic sample applicants."""
