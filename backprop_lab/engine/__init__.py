"""The arithmetic. Start with backprop.py: the other files check its input and keep records."""
