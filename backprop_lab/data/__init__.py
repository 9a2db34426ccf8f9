"""Supplies the data to train on, and suggests settings for them.

The built-in problems start in problems/catalogue.py, and a user's file in tables/read_table.py.
"""
