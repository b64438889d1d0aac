import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

import numpy as np
import pytest

pytestmark = pytest.mark.slow  # The example takes seconds to compile.

ROOT = Path(__file__).parents[2]
SANTA_FE = ROOT.parent / "shared/data/instances/santafe.trl"
ARITY = (0, 0, 0, 2, 2, 3)
MOVE, LEFT, RIGHT, IF, PROGN2, PROGN3 = range(6)


@pytest.fixture(scope="module")
def example():
    spec = spec_from_file_location("santa_fe_ant", ROOT / "examples/santa_fe_ant.py")
    module = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def nested(codes):
    code = next(codes)
    return code, *(nested(codes) for _ in range(ARITY[code]))


def depth(tree):
    return 1 + max(map(depth, tree[1:]), default=0)


def plain_ant(tree, trail):
    food = {complex(column, row) for row, column in np.argwhere(trail)}
    position, heading, actions = 0j, 1 + 0j, 0

    def ahead():
        place = position + heading
        return complex(place.real % trail.shape[1], place.imag % trail.shape[0])

    def execute(code, *branches):
        nonlocal position, heading, actions
        for branch in [branches[ahead() not in food]] if code == IF else branches:
            execute(*branch)
        actions += not branches
        heading *= {LEFT: -1j, RIGHT: 1j}.get(code, 1)
        if code == MOVE:
            position = ahead()
            if actions < 400:
                food.discard(position)

    while actions < 400:
        execute(*tree)
    return trail.sum() - len(food)


def test_the_ant_moves_as_a_recursive_interpreter_does(example):
    trail = np.random.default_rng(1).random((9, 13)) < 0.4
    example.evolve(trail, 2, 1)  # seeds numba's generator
    for tree in example.first_population(150):
        assert example.pellets_eaten(tree, trail) == plain_ant(nested(iter(tree)), trail)


@pytest.mark.filterwarnings("ignore::numba.NumbaPendingDeprecationWarning")  # a list from Python
def test_trees_start_distinct_and_never_pass_the_depth_limit(example):
    example.evolve(np.ones((2, 2), bool), 2, 1)
    population = example.first_population(60)
    assert len({tree.tobytes() for tree in population}) == 60
    assert max(depth(nested(iter(tree))) for tree in population) == 6
    for _ in range(25):
        depths = np.array([depth(nested(iter(tree))) for tree in population])
        assert depths.max() <= 17
        population = example.breed(population, depths)
    assert depths.max() == 17


def test_a_run_is_seeded_and_reports_its_generation(example, tmp_path):
    trail = tmp_path / "corner.trl"
    trail.write_bytes(b"\xef\xbb\xbf20 20\r\n ###.#\r\n     #\r\n\r\n     ##.##\r\n")
    outcome = example.ant(100, 3, str(trail))
    assert outcome == example.ant(100, 3, str(trail))
    assert outcome.success is True and outcome.best_fitness == 9
    assert (outcome.evaluations - 1) // 100 == outcome.generations


@pytest.mark.parametrize("text", ["", "###\n", "2 2\n  #\n", "2 2\n..\n", "2 2\n#x\n"])
def test_a_broken_trail_is_refused(example, tmp_path, text):
    (tmp_path / "broken.trl").write_text(text)
    with pytest.raises(ValueError, match=r"broken\.trl"):
        example.ant(10, 1, str(tmp_path / "broken.trl"))


@pytest.mark.skipif(not SANTA_FE.exists(), reason="the trail is not part of the repository")
def test_the_real_trail_has_89_pellets(example):
    trail = example.read_trail(str(SANTA_FE))
    assert (trail.shape, trail.sum()) == ((32, 32), 89)
