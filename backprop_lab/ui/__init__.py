"""The user interface. Each feature of the screen has a folder, with its Python, JavaScript and CSS.

State flows one way. A panel is a function that turns a Snapshot and a View into plain data, and a
script or bqplot draws those data. The page answers with requests, each of which runs a command.
Start reading at shell/workbench.py.
"""
