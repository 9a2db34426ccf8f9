"""The shell joins the features into one screen, and adds the tabs, the menus and the message bar.

Start reading at workbench.py. panels.py lists every panel.
"""
