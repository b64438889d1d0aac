"""The sizing methods. `job/methods.py` lists them."""
