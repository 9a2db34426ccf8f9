"""Reads a user's CSV, Excel or Weka (ARFF) file into a Dataset. Start with read_table.py.

cells.py splits the file into rows, table.py finds the header and the columns among them, and
column_roles.py proposes how each column is used. upload.py does the same steps for the app.
"""
