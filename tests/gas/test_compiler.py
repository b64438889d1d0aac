import numba
import numpy as np
import pytest

from popsizer.errors import Interrupted
from popsizer.gas import compiler
from popsizer.gas.intrinsics import allocator
from popsizer.gas.landscape import lay_out
from popsizer.gas.state import RUN
from popsizer.problems import onemax


@allocator
def evolve(landscape, run, size):
    run.evaluations = size


def test_the_cache_follows_the_source_and_a_damaged_one_is_done_without(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    arguments = lay_out(onemax.build(1), np.arange(1)), np.zeros(1, RUN), 7, 1, 0
    assert compiler._compile(evolve)(*arguments)[1] == 7
    (index,) = tmp_path.rglob("*.nbi")
    assert compiler._build_digest() in index.name
    index.write_bytes(b"damaged")
    assert compiler._compile(evolve)(*arguments)[1] == 7


def test_a_stop_ends_compilation(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(compiler, "_kernels", {})
    with pytest.raises(Interrupted):
        compiler.load_kernel("sga", bytearray([1]))
    assert not compiler._kernels
