"""The built-in GAs. `job/gas.py` lists them."""
