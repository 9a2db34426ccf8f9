"""The settings of an experiment, such as the learning rate and the number of hidden units.

Start with declarations.py, which lists every setting. setting.py says what a declaration holds, and
parsing.py converts values to and from the text that people type.
"""
