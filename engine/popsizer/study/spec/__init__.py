"""From a study file to its cells. Nothing is run."""
