"""A session is a log of runs. Everything else about it is derived here, by replay."""
