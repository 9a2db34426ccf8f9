"""The static site: the same package, run in the student's browser by Pyodide.

The files here build it. `page` is its HTML and JavaScript, and `browser` runs only under Pyodide.
"""
