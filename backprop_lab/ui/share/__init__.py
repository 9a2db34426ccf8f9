"""The Share feature saves, opens and exports experiments, and makes links to them.

Start reading at save_and_share.py. autosave.js keeps a copy of the experiment in the browser.
"""
