"""The built-in problems. `job/problems.py` lists them."""
