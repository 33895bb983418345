"""Cached kernels are those of the source that is installed now."""

import os
import shutil
import subprocess
import sys

from numba.core import event

from netsieve.core import compiler, jit


def test_a_kernel_compiles_again_when_a_callee_in_another_file_changes(tmp_path):
    (package := tmp_path / "toy" / "core").mkdir(parents=True)
    for module in (compiler, jit):
        shutil.copy(module.__file__, package)
    source = "from .jit import kernel\n{}\n@kernel\ndef {}():\n    return {}\n"
    (package / "a.py").write_text(source.format("from .b import inner", "outer", "inner()"))
    code = "from toy.core.a import outer; print(outer(), len(outer.stats.cache_hits))"
    for value, expected in [(1, "1 0"), (1, "1 1"), (22, "22 0")]:
        (package / "b.py").write_text(source.format("", "inner", value))
        done = subprocess.run(
            [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, check=True
        )
        assert done.stdout.strip() == expected


def test_a_callee_compiles_once_for_all_constants_and_not_for_python():
    @jit.kernel
    def double(x):
        return 2 * x

    @jit.kernel
    def outer(x):
        return double(x) + double(1) + double(10)

    with event.install_recorder("numba:compile") as record:
        assert outer(100) == 222
    compiled = [step.data["dispatcher"].__name__ for _, step in record.buffer if step.is_end]
    assert compiled.count("double") == 1
    assert double.signatures == []
    assert double(4) == 8


UNCOMPILED = """
import netsieve as ns, numpy as np
data = np.random.default_rng(0).normal(size=(30, 5))
data[:, 1] += 3 * data[:, 0]
print(ns.infer_correlation(data, rng=0).n_selected(0.001))
print(ns.motif_counts(1 - np.eye(6), size=4).sum())
print(ns.motif_test(np.triu(np.ones((5, 5)), 1), samples=19, rng=0).observed.sum())
"""
# Its checksums overflow, which a compiler may take as licence to change signed arithmetic.
REWIRED = """
import netsieve as ns, numpy as np
rng = np.random.default_rng(0)
graph, points = np.triu(rng.random((80, 80)) < 0.15, 1), rng.random((80, 2))
print(*ns.rewire(graph, positions=points, steps=3000, rng=0).adjacency.indices)
"""


def test_kernels_run_without_compilation_and_give_the_same(capsys):
    command = [sys.executable, "-W", "error", "-c", UNCOMPILED + REWIRED]
    printed = subprocess.check_output(command, env=os.environ | {"NUMBA_DISABLE_JIT": "1"})
    exec(REWIRED, {})
    assert printed.decode().split() == ["1", "15", "10", *capsys.readouterr().out.split()]
