"""The Try it tab runs the network on new inputs, and shows its scores.

Start reading at input_form.py.
"""
