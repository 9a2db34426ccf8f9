"""The arithmetic of training a layered network, in numpy alone.

Start with backprop.py, which is the whole algorithm. The activation functions, losses and
optimisers that it calls are in the files of those names. training_loop.py repeats it until
stopping.py ends the run, for one network (train.py) or for many at once (sweep.py).
"""
