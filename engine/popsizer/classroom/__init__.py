"""Lessons, races and repeats, free of any screen."""

# The explorer's opening job, on the paper's fit to its GA (the sGA on OneMax 50).
DEMO_JOB = {"curve": "logistic:3.80,23.67", "method": "garl", "max_size": 200}
