"""The Watch tab shows the network diagram, the decision boundary and the error curve.

Start reading at training_controls.py, which has the buttons and sliders that drive training.
"""
