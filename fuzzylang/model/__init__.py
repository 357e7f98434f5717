"""The checked, frozen rule base."""
