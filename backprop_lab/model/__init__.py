"""One experiment: its settings, history, explanations, diagnosis and files."""
