"""The checks of a learner's own code. Each check returns a Verdict, which is in verdict.py.

- check_rule.py checks a whole update rule, and names its mistakes. Start here.
- check_functions.py checks the smaller functions from which a rule is built.
- check_layer.py checks the backward pass of any one layer.
- model/ checks a whole network that is written in any style.
"""
