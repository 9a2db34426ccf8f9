"""The checks of the lessons' exercises, which a student calls as `bl.exercise("1.1", 13)`.

Start with exercise_list.py. It lists every exercise, and checks those whose answer is one number.
exercise_checks.py checks the others, whose answers must be run.
"""
