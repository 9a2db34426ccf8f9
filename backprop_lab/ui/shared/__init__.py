"""This package holds what several features of the screen use.

Start with view_state.py for the state of one view, commands.py for the browser's requests, and
chart.py for charts. web_widget.py connects Python to the JavaScript.
"""
