"""Count vector instructions in the inner loops: ``python benchmarks/vectors.py``."""

import os
import re
import sys
from tempfile import TemporaryDirectory

from harness import show

VECTOR = re.compile(r"= f(add|mul|div|sub) .*<\d+ x (double|float)>")


def rows():
    """Yield a row for each kernel that Python calls in some fits. Its callees count toward it."""
    from nulls_graphs import random_graph, suited, with_weights

    import netsieve as ns
    from netsieve.core.compiler import Kernel

    for model in (ns.RBCM, ns.DECM, ns.CReM):
        for size in (30, 1000):
            model.fit(suited(model, with_weights(random_graph(size))))
    ns.project(random_graph(100))
    data = ns.simulate_gaussian(rng=0).data
    ns.infer_ggm(data, rng=0)
    ns.infer_graph(ns.ggm_scores(data, "ren"), rng=0)
    for module in sorted(name for name in sys.modules if name.startswith("netsieve.")):
        for name, value in list(vars(sys.modules[module]).items()):
            if isinstance(value, Kernel) and value.signatures and value.__module__ == module:
                code = "".join(value.inspect_llvm().values())
                yield {"kernel": f"{module}.{name}", "count": len(VECTOR.findall(code))}


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        os.environ["NUMBA_CACHE_DIR"] = folder  # cached code cannot be inspected
        show("Arithmetic on vectors", list(rows()))
