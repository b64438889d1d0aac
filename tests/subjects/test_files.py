import pytest

from popsizer.errors import UsageError
from popsizer.files import read_toml
from user_programs import write


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("ga = sga", "plain quotes"),
        ("tolerance = 10%", "plain quotes"),
        ("ga = \u201csga\u201d", "plain quotes"),
        ("seed = 2", "given twice"),
        ("runs 5", "$"),
    ],
)
def test_a_mistake_in_a_toml_file_is_quoted(line, advice, tmp_path):
    with pytest.raises(UsageError, match=f"line 2.*'{line}'.*{advice}"):
        read_toml(write(tmp_path / "study.toml", f"seed = 1\n{line}\n"))
