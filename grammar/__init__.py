"""The grammar of the .fuzz language."""
