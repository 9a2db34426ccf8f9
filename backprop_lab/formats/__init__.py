"""The files and links that the program writes and reads.

Start with run_file.py, which saves an experiment, or links.py, which puts one into a URL.
export.py writes a run as a Python or MATLAB script. The other files are named after their formats.
"""
