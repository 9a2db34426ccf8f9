"""A training run over time, and all that a user can do to it. There are no widgets here.

Start with experiment.py, which has a method for each of the user's actions. The user's settings
become a Plan (plan.py), training a plan makes a Timeline (timeline.py), and a Snapshot
(snapshot.py) shows one point of a timeline. diagnosis/ explains a run that fails, and studies.py
repeats a run many times with different settings.
"""
