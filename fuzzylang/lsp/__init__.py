"""The language server: what an editor shows while a rule file is being written."""
