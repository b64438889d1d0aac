"""Genetic programming for the artificial ant on the Santa Fe trail, as a user's GA.

    popsizer binomiality --function examples/santa_fe_ant.py:ant --instance santafe.trl \\
        --size 1024 --runs 2000

The settings are ECJ's defaults. The trail is ECJ's santafe.trl: a line with the width and the
height, then one line for each row, with `#` for a pellet.

A tree is a row of node codes in prefix order, so every subtree is one slice of that row.
"""

from functools import cache
from pathlib import Path

import numpy as np
from numba import njit

from popsizer import Outcome
from popsizer.files import read_text

MOVE, LEFT, RIGHT, IF_FOOD_AHEAD, PROGN2, PROGN3 = range(6)
ARITY = np.array([0, 0, 0, 2, 2, 3])
ROW_STEP, COLUMN_STEP = np.array([0, 1, 0, -1]), np.array([1, 0, -1, 0])  # clockwise from east

ACTIONS = 400
GENERATIONS = 51
FIRST_DEPTHS = (2, 6)  # a lone leaf has depth 1
LARGEST_FIRST_TREE = (3 ** FIRST_DEPTHS[1] - 1) // 2
DUPLICATE_RETRIES = 100
DEEPEST = 17
TOURNAMENT = 7
CROSSOVER_RATE = 0.9
INNER_NODE_RATE = 0.9
LONGEST_SIDE = 1000


def ant(size: int, seed: int, instance: str | None = None) -> Outcome:
    """One run with `size` trees. It succeeds when an ant eats every pellet."""
    if instance is None:
        raise ValueError("The ant needs its trail: give --instance santafe.trl.")
    trail = read_trail(instance)
    eaten, evaluations, generation = evolve(trail, size, seed)
    return Outcome(eaten == int(trail.sum()), evaluations, generation, float(eaten))


@cache
def read_trail(path: str) -> np.ndarray:
    header, *rows = read_text(Path(path)).lstrip().split("\n")
    sides = [int(side) if side.isdecimal() else 0 for side in header.split()]
    if len(sides) != 2 or not all(1 <= side <= LONGEST_SIDE for side in sides):
        raise ValueError(f"{path} must start with its width and height, each 1 to {LONGEST_SIDE}.")
    trail = np.zeros(sides[::-1], np.bool_)
    for row, line in enumerate(rows):
        if set(line.rstrip()) - set("#. "):
            raise ValueError(f"{path}, row {row + 1}: a trail holds only '#', '.' and spaces.")
        pellets = [column for column, mark in enumerate(line) if mark == "#"]
        if pellets:
            if row >= sides[1] or pellets[-1] >= sides[0]:
                raise ValueError(f"{path}, row {row + 1}: a pellet lies outside the grid.")
            trail[row, pellets] = True
    if not trail.any():
        raise ValueError(f"{path} has no pellet ('#').")
    return trail


@njit(cache=True)
def subtree_end(tree: np.ndarray, start: int) -> int:
    missing = 1
    while missing:
        missing += ARITY[tree[start]] - 1
        start += 1
    return start


@njit(cache=True)
def pellets_eaten(tree: np.ndarray, trail: np.ndarray) -> int:
    """Run the program over and over from the top left, facing east, for ACTIONS actions."""
    food = trail.copy()
    height, width = food.shape
    # Prefix order is also the order of execution, but for the branch that an IF leaves out.
    after_first = np.zeros(len(tree), np.int32)  # for an IF: where its second branch starts
    jump = np.arange(len(tree) + 1).astype(np.int32)  # where running on into a node really leads
    row = column = heading = eaten = actions = node = 0
    while actions < ACTIONS:
        ahead_row = wrap(row + ROW_STEP[heading], height)
        ahead_column = wrap(column + COLUMN_STEP[heading], width)
        code = tree[node]
        if code == IF_FOOD_AHEAD:
            if not after_first[node]:
                second = after_first[node] = subtree_end(tree, node + 1)
                jump[second] = subtree_end(tree, second)
            node = node + 1 if food[ahead_row, ahead_column] else after_first[node]
            continue
        node += 1
        if ARITY[code]:
            continue
        actions += 1
        if code != MOVE:
            heading = (heading + (3 if code == LEFT else 1)) & 3
        else:
            row, column = ahead_row, ahead_column
            # As in ECJ, the very last action cannot eat.
            if food[row, column] and actions < ACTIONS:
                food[row, column] = False
                eaten += 1
        while jump[node] != node:
            node = jump[node]
        if node == len(tree):
            node = 0
    return eaten


@njit(cache=True)
def wrap(position: int, side: int) -> int:
    return side - 1 if position < 0 else 0 if position == side else position


@njit(cache=True)
def random_tree() -> np.ndarray:
    """Ramped half-and-half: a random depth, filled fully or grown from any nodes."""
    depth = np.random.randint(FIRST_DEPTHS[0], FIRST_DEPTHS[1] + 1)
    lowest_inner_code = IF_FOOD_AHEAD if np.random.random() < 0.5 else MOVE
    tree, length = np.empty(LARGEST_FIRST_TREE, np.int8), 0
    open_levels = [1]
    while open_levels:
        level = open_levels.pop()
        if level == depth:
            tree[length] = np.random.randint(MOVE, RIGHT + 1)
        else:
            tree[length] = np.random.randint(lowest_inner_code, PROGN3 + 1)
        for _ in range(ARITY[tree[length]]):
            open_levels.append(level + 1)
        length += 1
    return tree[:length].copy()


@njit(cache=True)
def first_population(size: int) -> list[np.ndarray]:
    population, seen = [], {0}
    for _ in range(size):
        for _ in range(DUPLICATE_RETRIES + 1):
            tree, digest = random_tree(), 0
            for code in tree:
                digest = digest * 1_000_003 + code + 1  # wraps round at 64 bits
            if digest not in seen:
                break
        seen.add(digest)
        population.append(tree)
    return population


@njit(cache=True)
def tournament(fitness: np.ndarray) -> int:
    winner = np.random.randint(len(fitness))
    for _ in range(TOURNAMENT - 1):
        rival = np.random.randint(len(fitness))
        if fitness[rival] > fitness[winner]:
            winner = rival
    return winner


@njit(cache=True)
def random_subtree(tree: np.ndarray) -> tuple[int, int]:
    inner = len(tree) > 1 and np.random.random() < INNER_NODE_RATE
    start = np.random.randint(len(tree))
    while (ARITY[tree[start]] > 0) != inner:
        start = np.random.randint(len(tree))
    return start, subtree_end(tree, start)


@njit(cache=True)
def too_deep(tree: np.ndarray) -> bool:
    open_levels, top = np.empty(2 * DEEPEST + 3, np.int64), 0
    open_levels[0] = 1
    for code in tree:
        level = open_levels[top]
        if level > DEEPEST:
            return True
        open_levels[top] = open_levels[top + 1] = open_levels[top + 2] = level + 1
        top += ARITY[code] - 1
    return False


@njit(cache=True)
def graft(tree: np.ndarray, start: int, end: int, branch: np.ndarray) -> np.ndarray:
    """`tree` with a subtree replaced; unchanged if that would be too deep."""
    child = np.concatenate((tree[:start], branch, tree[end:]))
    return tree if too_deep(child) else child


@njit(cache=True)
def breed(population: list[np.ndarray], fitness: np.ndarray) -> list[np.ndarray]:
    children = population[:0]
    while len(children) < len(population):
        mother = population[tournament(fitness)]
        if np.random.random() >= CROSSOVER_RATE:
            children.append(mother)
            continue
        father = population[tournament(fitness)]
        start, end = random_subtree(mother)
        other_start, other_end = random_subtree(father)
        children.append(graft(mother, start, end, father[other_start:other_end]))
        children.append(graft(father, other_start, other_end, mother[start:end]))
    return children[: len(population)]


@njit(cache=True)
def evolve(trail: np.ndarray, size: int, seed: int) -> tuple[int, int, int]:
    """The most pellets eaten, the evaluations, and the last generation, counted from 0."""
    np.random.seed(seed)
    pellets, best = trail.sum(), 0
    population, fitness = first_population(size), np.zeros(size, np.int64)
    for generation in range(GENERATIONS):
        if generation:
            population = breed(population, fitness)
        for index, tree in enumerate(population):
            fitness[index] = pellets_eaten(tree, trail)
            best = max(best, fitness[index])
            if best == pellets:
                return best, generation * size + index + 1, generation
    return best, GENERATIONS * size, GENERATIONS - 1
