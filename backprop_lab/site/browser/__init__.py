"""What runs only in the browser, under Pyodide."""
