"""Holds the built-in problems. catalogue.py lists them, and problem_data.py makes their data."""
