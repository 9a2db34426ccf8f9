"""This feature lets users bring their own data, or a worked example from a textbook.

Start reading at data_dialog.py.
"""
