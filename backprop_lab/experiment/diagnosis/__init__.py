"""Finding out why a run is failing, and which change would cure it.

Start with diagnose.py. It takes possible causes from symptoms.py and remedies.py, and tests them
with the short runs of trial_runs.py. The result is a Diagnosis, which ../findings.py defines.
"""
