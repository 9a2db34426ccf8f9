"""Builds the static site, on which Pyodide runs this package in the student's browser.

Start with build.py. The folder `page` holds the site's HTML and JavaScript, and the folder
`browser` holds the Python that runs only under Pyodide.
"""
