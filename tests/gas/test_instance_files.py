from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gas_helpers import INSTANCES, built_in
from popsizer.errors import PopsizerError
from popsizer.problems import maxsat, nk, onemax, spin_glass

READERS = {"maxsat": maxsat.read, "spin-glass": spin_glass.read, "nk": nk.read}
PUBLIC = Path(__file__).parents[3] / "shared" / "data" / "instances"
WAYS_TO_SAVE = {
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "tabs": lambda text: text.replace(" ", "\t"),
    "blank lines": lambda text: "\n" + text.replace("\n", "  \n\n "),
    "comments": lambda text: "% 1\nc 2\n" + text.replace("\n", " # 3\nc 4 é\n"),
    "capitals": str.upper,
    "typeset minus": lambda text: text.replace("-", "−"),
    "no last newline": str.rstrip,
}


def read(folder, kind, text):
    (folder / "instance").write_bytes(text.encode())
    return READERS[kind](folder / "instance")


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
@pytest.mark.parametrize("kind", READERS)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, kind, way):
    clean = read(tmp_path, kind, INSTANCES[kind])
    saved = read(tmp_path, kind, WAYS_TO_SAVE[way](INSTANCES[kind]))
    np.testing.assert_equal(asdict(saved), asdict(clean))


@pytest.mark.parametrize(
    "text",
    [
        "p cnf 4 4\n1 -2\n3 0 -1\n2\n0 4 0 -3 -4 0",
        INSTANCES["maxsat"] + "%\n0\n",
        INSTANCES["maxsat"].removesuffix(" 0\n") + "\n",
    ],
)
def test_clauses_may_be_laid_out_freely(tmp_path, text):
    clean = read(tmp_path, "maxsat", INSTANCES["maxsat"])
    np.testing.assert_equal(asdict(read(tmp_path, "maxsat", text)), asdict(clean))


@pytest.mark.parametrize(
    ("kind", "old", "new", "message"),
    [
        ("maxsat", "p cnf 4 4\n", "", "line 1: expected the header"),
        ("maxsat", "cnf", "dnf", "line 1: expected the header"),
        ("maxsat", "-1 2", "-1 5", "line 3: a literal must be a whole number from -4 to 4"),
        ("maxsat", "\n4 0", "\n0", "line 4: a clause is empty"),
        ("maxsat", "cnf 4 4", "cnf 4 3", "line 5: there are more clauses"),
        ("maxsat", "cnf 4 4", "cnf 4 5", "line 5: the file ends after 4 of"),
        ("maxsat", " -4 0\n", "", "line 5: the file ends in clause 4"),
        ("maxsat", "-1 2", "-1 x", "line 3: a literal must be .*, not 'x'"),
        ("spin-glass", "1 2 1", "0 2 1", "line 3: a bond's first spin must be .* from 1 to 4"),
        ("spin-glass", "1 2 1", "1 2", "line 3: a bond must be one line"),
        ("spin-glass", "1 2 1", "2 2 1", "line 3: spin 2 is bonded to itself"),
        ("spin-glass", "0.5", "nan", "line 5: a bond's coupling must be a number"),
        ("spin-glass", "-0.625", "-2.5", "line 2: .* per spin must be from -0.875 to 0"),
        ("nk", "3 1 1", "3 99 1", "line 1: k must be"),
        ("nk", "3 1 1", "9999999 24 1", "line 6: the file ends before a value"),
        ("nk", "0.9", "0,9", "line 3: a value of a table must be a number, not '0,9'"),
        ("nk", "1.95", "19.5", "line 5: .* the optimum must be from"),
        ("nk", "2 0 1", "2 0 3", "line 6: a bit of the permutation must be"),
        ("nk", "2 0 1", "2 0 0", "line 6: bit 0 is in the permutation twice"),
        ("nk", "2 0 1", "2 0 1\n7", "line 7: '7' follows the permutation"),
    ],
)
def test_a_bad_file_is_refused_with_its_line_and_cause(tmp_path, kind, old, new, message):
    with pytest.raises(PopsizerError, match=message):
        read(tmp_path, kind, INSTANCES[kind].replace(old, new))


@settings(max_examples=150)
@given(
    kind=st.sampled_from(list(READERS)),
    place=st.integers(0, 70),
    cut=st.integers(0, 70),
    put=st.sampled_from(["", "0", " 0 ", "-", "9", "\n", "e99", " inf ", ".", "%", "\0"]),
)
def test_a_damaged_file_is_refused_or_runs(tmp_path_factory, kind, place, cut, put):
    file, text = tmp_path_factory.mktemp("damaged") / "instance", INSTANCES[kind]
    file.write_text(text[:place] + put + text[place + cut :])
    try:
        subject = built_in(ga="sga", problem=kind, instance=file)
    except PopsizerError as error:
        assert f"{file}, line " in str(error)
    else:
        assert subject.run(3, 1).best_fitness is not None


@pytest.mark.parametrize("change", [{"length": 2}, {"values": np.zeros(3)}])
def test_no_problem_can_point_outside_its_arrays(change):
    with pytest.raises(ValueError, match="outside"):
        replace(onemax.build(3), **change)


@pytest.mark.skipif(not PUBLIC.is_dir(), reason="needs the public instances")
@pytest.mark.parametrize(
    ("kind", "name", "optimum"),
    [
        ("maxsat", "uf20-01.cnf", 91),
        ("spin-glass", "36_1", 4 / 3),
        ("nk", "pnk50_4_1_1", 38.189927353),
        ("nk", "pnk50_4_5_1", 9.681573559),
    ],
)
def test_public_instances_reach_their_published_optima(kind, name, optimum):
    outcome = built_in(ga="dsmga2", problem=kind, instance=PUBLIC / name).run(200, 1)
    assert outcome.success
    assert outcome.best_fitness == pytest.approx(optimum, abs=1e-8)


def test_a_ground_energy_rounded_to_a_few_decimals_can_be_reached(tmp_path):
    assert read(tmp_path, "spin-glass", "3\n-0.666667\n1 2 1\n2 3 1\n").optimum == 2 / 3
