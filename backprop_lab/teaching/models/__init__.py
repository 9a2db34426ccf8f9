"""`check_model`, for code of any style. Start reading at checking.py."""
