"""The screens for teaching: lessons, the race, repeats and what-if."""
