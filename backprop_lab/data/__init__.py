"""The catalogue of problems, and the reader of tables."""
