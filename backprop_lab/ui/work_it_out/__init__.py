"""The Work it out tab shows the matrices of one update, and explains any number in them.

Start reading at matrix_panel.py.
"""
