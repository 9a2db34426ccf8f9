"""The `backprop-lab` command, and hosting."""
