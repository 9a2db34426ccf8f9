"""`check_layer`, for the forward and backward pass of one layer. Start reading at checking.py."""
