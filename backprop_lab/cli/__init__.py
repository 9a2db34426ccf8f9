"""Implements the `backprop-lab` command.

Start with main.py, which declares every option and then calls one of the `*_command` files.
"""
