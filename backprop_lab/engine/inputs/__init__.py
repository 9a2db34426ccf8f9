"""Turns the columns of a table into a network's inputs and targets.

columns.py parses text cells as numbers and dates, encoding.py maps each column to the network's
units, and scaling.py standardises the result. Start with encoding.py.
"""
