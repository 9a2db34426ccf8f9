"""The Inside tab shows the hidden units, the error surface, and how numbers change over time.

Each of its pages has one file. Start reading at hidden_units.py.
"""
