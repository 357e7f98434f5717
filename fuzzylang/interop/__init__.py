"""Other tools: their model files, scikit-fuzzy, SQL and Spark."""
