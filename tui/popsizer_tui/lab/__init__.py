"""The interval lab: confidence intervals for a success rate, and checks on real runs."""
