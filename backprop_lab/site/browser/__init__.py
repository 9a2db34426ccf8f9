"""Holds the Python that runs only in the browser, under Pyodide.

The app starts in bridge.py, and the lessons start in startup.py.
"""
