import pytest

from popsizer.files import read_table
from popsizer.numerals import read_count, read_number


@pytest.mark.parametrize(
    "text", ["1200", "+1200", "1,200", "1 200", "1\u00a0200", "1'200", "1.2e3", "1200.0", "1200,00"]
)
def test_a_count_is_read_however_it_is_written(text):
    assert read_count(text) == 1200


@pytest.mark.parametrize("text", ["", "1.200", "12.5", "-3", "1,20,0", "1.2k", "1e30", "1e9999999"])
def test_a_doubtful_count_is_quoted(text):
    with pytest.raises(ValueError) as refusal:
        read_count(text)
    assert repr(text) in str(refusal.value)


def test_a_tables_own_numbers_tell_what_a_mark_means(tmp_path):
    (tmp_path / "t.csv").write_text("a;b\n1.200;0,5\n\n3;1,250\n")
    table = read_table(tmp_path / "t.csv", ["a", ("b", "c")])
    rows = [(n, read_count(a, table.decimal), read_number(b, table.decimal)) for n, (a, b) in table]
    assert rows == [(2, 1200, 0.5), (4, 3, 1.25)]
    with pytest.raises(ValueError, match=r"may be 1\.25 or 1250"):
        read_number("1,250")
