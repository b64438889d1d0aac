"""An option is named as its reader wrote it."""

import pytest

import popsizer
from popsizer.naming import as_fields, as_flags, as_keys

MESSAGE = 'Give `max_size=55`, `method="garl"`, `accept_changes=True` or `params`; `popsizer list`.'


def test_each_reader_gets_its_own_spelling():
    assert as_flags(MESSAGE) == (
        "Give --max-size 55, --method garl, --accept-changes or --set; `popsizer list`."
    )
    assert as_keys(MESSAGE) == (
        'Give max_size = 55, method = "garl", accept_changes = true or params; `popsizer list`.'
    )
    assert as_fields(MESSAGE) == (
        "Give max-size 55, method garl, accept-changes or params; `popsizer list`."
    )


def test_quoted_output_is_left_alone():
    assert as_flags("Raise `timeout`.\n  bad `seed`") == "Raise --timeout.\n  bad `seed`"


def test_one_mistake_through_each_interface(cli):
    with pytest.raises(popsizer.UsageError, match=r"^`max_size` must be"):
        popsizer.size(curve="logistic:3,30", max_size=0)
    with pytest.raises(popsizer.UsageError, match=r"(?<!`)max_size must be"):
        popsizer.compare({"gas": [{"curve": "logistic:3,30"}], "max_size": 0})
    assert "--max-size must be" in cli("size", "--curve", "logistic:3,30", "--max-size", 0).err
