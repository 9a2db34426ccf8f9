"""Finding out why a run is failing, and which change would cure it.

Start with diagnose.py. It measures the run with failing_run.py, takes possible causes from
causes.py, and tests them with trial_runs.py. The result is a Diagnosis (../findings.py).
"""
