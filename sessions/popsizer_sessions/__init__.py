"""An append-only, checksummed msgpack log with one writer. It knows nothing of GAs or methods."""
