"""Every random number that a session uses, as a pure function of its seed."""

from hashlib import blake2b

LARGEST_SEED = 2**31 - 1


def _digest(labels: tuple[int | str, ...]) -> int:
    return int.from_bytes(blake2b(ascii(labels).encode(), digest_size=8).digest())


def derive_seed(*labels: int | str) -> int:
    """A seed in 1 … 2³¹−1 that is independent of the seed for any other labels."""
    return _digest(labels) % LARGEST_SEED + 1


def derive_uniform(*labels: int | str) -> float:
    """A draw from [0, 1) that is independent of the draw for any other labels."""
    return (_digest(labels) >> 11) / 2**53
