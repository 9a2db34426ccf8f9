"""The Many runs tab compares many runs of one problem. study_charts.py has all of its charts."""
