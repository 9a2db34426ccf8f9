"""The web server behind `backprop-lab` and `backprop-lab serve`.

The server is Voilà, which gives each browser tab a Python process of its own, called a kernel.
Start at `voila_server.py`. `seats.py` limits the number of kernels, `handlers.py` answers the
requests, and `template/` holds the pages.
"""
