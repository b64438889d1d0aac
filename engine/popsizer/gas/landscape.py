"""A problem's terms as kernels read them: by word to evaluate in full, by bit to follow a flip.

A term's *cell* is the index in `values` at which a solution reads that term.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from popsizer.gas.intrinsics import Record, Words, call_address, count_ones, inner_step, step
from popsizer.gas.state import Ending, count_evaluation, is_over
from popsizer.problems.terms import Integers, Problem, Reals

# The bits of one term that lie in one word and have one weight.
PIECE = np.dtype([("mask", np.uint64), ("word", np.uint32), ("weight", np.int32)], align=True)
# A term that one bit is part of.
LINK = np.dtype([("term", np.uint32), ("weight", np.int32)], align=True)


class Landscape(NamedTuple):
    length: int
    values: Reals
    origins: NDArray[np.uint32]
    pieces: NDArray[np.void]  # those of term t start at first_piece[t]
    first_piece: NDArray[np.uint32]
    links: NDArray[np.void]  # those of bit b start at first_link[b]
    first_link: NDArray[np.uint32]


def lay_out(problem: Problem, positions: Integers) -> Landscape:
    """Index a problem's terms, with its bit b at `positions[b]` in the genome."""
    length, term_count = problem.length, len(problem.origins)
    # A bit that a term names twice becomes one link, with the sum of the weights.
    pairs, pair_of = np.unique(
        positions[problem.bits] * term_count + problem.terms, return_inverse=True
    )
    bits, terms = np.divmod(pairs, max(term_count, 1))
    weights = np.bincount(pair_of, problem.weights).astype(np.int64)
    links = np.zeros(len(pairs), LINK)
    links["term"], links["weight"] = terms, weights
    pieces, piece_terms = _gather_pieces(terms, bits, weights)
    return Landscape(
        length,
        np.ascontiguousarray(problem.values, np.float64),
        problem.origins.astype(np.uint32),
        pieces,
        np.searchsorted(piece_terms, np.arange(term_count + 1)).astype(np.uint32),
        links,
        np.searchsorted(bits, np.arange(length + 1)).astype(np.uint32),
    )


def _gather_pieces(
    terms: Integers, bits: Integers, weights: Integers
) -> tuple[NDArray[np.void], Integers]:
    """The pieces in order of term, and the term of each."""
    keys = np.stack([weights, bits >> 6, terms])
    order = np.lexsort(keys)
    starts = np.flatnonzero(np.diff(keys[:, order], prepend=-1).any(axis=0))
    pieces = np.zeros(len(starts), PIECE)
    pieces["mask"] = np.bitwise_or.reduceat(1 << (bits[order] & 63).astype(np.uint64), starts)
    pieces["weight"], pieces["word"], piece_terms = keys[:, order[starts]]
    return pieces, piece_terms


@inner_step
def ask_function(run: Record, genome: Words) -> float:
    """The fitness that the user's function gives. The genome must be contiguous."""
    fitness = call_address(run.function, genome.ctypes.data)
    if fitness != fitness:
        run.ending = Ending.NO_FITNESS.value
    return fitness


@step
def evaluate_all(
    landscape: Landscape, run: Record, genomes: Words, fitness: Reals, spare: Words
) -> None:
    """Evaluate `genomes[word, member]` in full. `spare` is as long as the longer of its axes."""
    if run.function == 0:
        _add_terms(landscape, run, genomes, fitness, spare)
    for member in range(len(fitness)):
        if is_over(run):
            return
        if run.function != 0:
            for word in range(len(genomes)):
                spare[word] = genomes[word, member]
            fitness[member] = ask_function(run, spare)
        count_evaluation(run, fitness[member])


@inner_step
def _add_terms(
    landscape: Landscape, run: Record, genomes: Words, fitness: Reals, cells: Words
) -> None:
    """Members are innermost, so that the compiler can treat several at once."""
    members = range(len(fitness))
    for member in members:
        fitness[member] = 0
    for term in range(len(landscape.origins)):
        for member in members:
            cells[member] = landscape.origins[term]
        for index in range(landscape.first_piece[term], landscape.first_piece[term + 1]):
            if is_over(run):
                return
            piece = landscape.pieces[index]
            words, mask, weight = genomes[piece.word], piece.mask, piece.weight
            for member in members:
                cells[member] += np.uint64(weight * count_ones(words[member] & mask))
        for member in members:
            fitness[member] += landscape.values[cells[member]]


@inner_step
def cell_of(landscape: Landscape, term: int, genome: Words) -> np.uint32:
    cell = np.int64(landscape.origins[term])
    for index in range(landscape.first_piece[term], landscape.first_piece[term + 1]):
        piece = landscape.pieces[index]
        cell += piece.weight * count_ones(genome[piece.word] & piece.mask)
    return np.uint32(cell)
