"""The user interface. Each feature of the screen has a folder, with its Python, JavaScript and CSS.

State flows one way. A panel is a function that turns a Snapshot (the experiment at one instant) and
a View (the state of the display) into plain data, which a script or bqplot draws. The browser
answers with requests, each of which runs a command. Start reading at shell/workbench.py.
"""
