import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from popsizer import UsageError
from popsizer.job import Goal, Job, SubjectSpec
from popsizer.job.options import options_of

CURVE = {"curve": "logistic:3,30"}


@pytest.mark.parametrize(
    ("options", "at_fault", "words"),
    [
        ({"target": 1}, "target", "below 1"),
        ({"target": "nan"}, "target", "above 0"),
        ({"target": True}, "target", "above 0"),
        ({"max_size": 2.5}, "max_size", "whole number"),
        ({"tolerance": 0.1}, "tolerance", "like 10%"),
        ({"method": "garl"}, "max_size", "needs `max_size`"),
        ({"method": "pb", "max_size": 99, "tolerance": "5%"}, "tolerance", "absolute"),
        ({"method": "garl", "max_size": 10**7, "tolerance": 1}, "tolerance", "10,000 bars"),
        ({"tolerance": 5, "epsilon": 0.1, "max_size": 99}, "epsilon", "not both"),
        ({"min_size": 7, "max_size": 9, "size_step": 5}, "min_size", "No multiple"),
        ({"alpha": 0.2}, "alpha", "goes with `method=.garl.`"),
        ({"prior": "logistic:0,5"}, "prior", "A above 0"),
        ({"ga": "sga"}, "curve", "only one"),
        ({"timeout": 3}, "timeout", "goes with `function` or `command`"),
        ({"seed": -1}, "seed", "whole number"),
        ({"tolerence": 5}, None, "Did you mean 'tolerance'"),
    ],
)
def test_a_bad_option_is_named(options, at_fault, words):
    with pytest.raises(UsageError, match=words) as refusal:
        Job.from_options(CURVE | options)
    assert refusal.value.option == at_fault


def test_typed_and_passed_values_mean_the_same():
    typed = {"Method": " GARL", "max-size": "2e2", "target": ".9", "seed": str(2**64 - 1)}
    passed = {"method": "garl", "max_size": np.int64(200), "epsilon": 0.025, "seed": 2**64 - 1}
    job = Job.from_options(CURVE | typed)
    assert job == Job.from_options(CURVE | passed)
    assert (job.goal.slack(1000), job.seed) == (5, 2**64 - 1)


def test_sizes_are_the_multiples_of_the_step_and_slack_is_never_under_one():
    goal = Goal.from_options({"min_size": 5, "max_size": 21, "size_step": 4})
    assert list(goal.sizes) == [8, 12, 16, 20]
    assert [goal.nearest_size(size) for size in (0, 13, 99)] == [8, 12, 20]
    assert (goal.slack(12), goal.slack(500)) == (4, 50)


def test_a_change_of_method_keeps_the_goal_and_drops_the_old_methods_options():
    garl = Job.from_options(CURVE | {"method": "garl", "max_size": 150, "alpha": 0.3})
    assert garl.changed(method="certified").goal == Goal.from_options(
        {"max_size": 150, "tolerance": 3.75}
    )
    assert garl.changed(tolerance=2).goal.method == "certified"


ANYTHING = st.one_of(
    st.booleans(),
    st.integers(-2, 300),
    st.floats(),
    st.text(max_size=5),
    st.sampled_from(["garl", "pb", "sga", "trap", "5%", "logistic:2,9", "a.py:f", ["x", "y"]]),
)


@given(
    st.dictionaries(
        st.sampled_from([*options_of(Goal), *options_of(SubjectSpec)]), ANYTHING, max_size=2
    )
)
def test_any_options_are_refused_or_survive_a_round_trip(options):
    try:
        job = Job.from_options({"command": "ga {size} {seed}", "max_size": 200} | options)
    except UsageError as refusal:
        assert "`" in str(refusal)
    else:
        assert Job.from_options(job.to_options()).to_options() == job.to_options()
