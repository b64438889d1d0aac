import math

import pytest

import popsizer
from popsizer.subjects.curve import read_curve


@pytest.mark.parametrize(
    "content",
    [
        b"size,rate\n10,0.2\n30,0.8\n",
        b"\xef\xbb\xbfSize , RATE\r\n\r\n30, 0.8\r\n10, 0.2\r\n,\r\n",
        b"My curve\nrate;size;note\n0,2;10;x\n0,8;30\n",
        b'size\trate\n# measured\n"10"\t20%\n30\t80 %\n',
        b"size  rate\n10  .2\n30  8e-1",
    ],
)
def test_a_curve_file_reads_the_same_however_it_was_saved(content, tmp_path):
    (tmp_path / "curve.csv").write_bytes(content)
    rate = read_curve(tmp_path / "curve.csv")
    assert [rate(size) for size in (1, 10, 15, 30, 99)] == pytest.approx([0.2, 0.2, 0.35, 0.8, 0.8])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"10,0.2\n", "needs a header"),
        (b"size,rate\n", "no rows"),
        (b"size,rate\n10,20\n", "line 2: the rate must be a number from 0 to 1"),
        (b"size,rate\n10,0,2\n", "line 2: more values"),
        (b"size,rate\n10,0.2\n10,0.3\n", "line 3: size 10 already"),
        ("size,rate\n10,0.2\n".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_bad_curve_file_is_refused_with_its_cause(content, cause, tmp_path):
    (tmp_path / "curve.csv").write_bytes(content)
    with pytest.raises(popsizer.PopsizerError, match=cause):
        read_curve(tmp_path / "curve.csv")


def test_simulated_runs_succeed_at_the_curves_rate():
    rate = 1 / (1 + math.exp(-(33 - 30) / 3))
    measured = popsizer.run(curve="logistic:3,30", size=33, runs=4000, seed=1)
    assert abs(measured.rate - rate) < 4 * math.sqrt(rate * (1 - rate) / 4000)


def test_thousands_in_a_curve_file_are_read_or_refused(tmp_path):
    file = tmp_path / "curve.csv"
    file.write_text("size;rate\n200;0,1\n1.000;0,8\n2.000;1,000\n")
    assert read_curve(file)(1500) == pytest.approx(0.9)
    file.write_text("size,rate\n200,0.1\n2.000,0.95\n")
    with pytest.raises(popsizer.PopsizerError, match=r"line 3: size '2\.000' may be 2 or 2000"):
        read_curve(file)


@pytest.mark.parametrize("content", ["size,success\n9,1\n", "Size;Successes;Runs\n9;3;10\n"])
def test_a_file_of_runs_is_no_curve(content, tmp_path):
    (tmp_path / "runs.csv").write_text(content)
    with pytest.raises(popsizer.PopsizerError, match="popsizer import"):
        read_curve(tmp_path / "runs.csv")
