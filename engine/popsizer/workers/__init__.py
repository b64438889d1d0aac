"""Where runs are done: in this process, on local cores or on a cluster."""
