"""Everything that sets a task for a learner, or judges the answer.

- mistakes/ describes the usual mistakes in backpropagation, and can reproduce each of them.
- checker/ tests a learner's code. Start with checker/check_rule.py.
- exercises/ checks the answers to the exercises in the lessons.
- worksheets/ prints and marks the papers on which an update is worked out by hand.
"""
