"""The commands that judge a network's weights: backbone and weights."""

from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Context, Option
lazy import pandas as pd

import netsieve as ns

from .options import Fdr, GraphOut, Jobs, NetworkFile, Out, Report, Save, Seed, listed
from .stricter import NullGraphs, samples_for
lazy from ..core.checks import check_choice
lazy from ..patterns.weight_tests import NULLS
lazy from ..subgraphs.weighted import STATISTICS
lazy from ..viz.motif_words import with_codes
lazy from ..viz.weight_findings import describe_backbone, describe_weight_tests
lazy from .run import Run

File = Annotated[Path, Argument(help="A weighted edge list, adjacency matrix or graph file.")]
_KINDS = {"ubcm": "undirected", "bicm": "bipartite"}


def _share_or_number(text: str) -> float:
    """Read --keep as Python would, so that 1 is one edge and 1.0 is all of them."""
    return int(text) if text.isdecimal() else float(text)


def backbone(
    context: Context,
    file: File,
    reading: NetworkFile,
    fdr: Fdr = 0.05,
    keep: Annotated[
        float | None,
        Option(
            help="Keep this share of the edges (0.2), or this number (500), significant or not.",
            parser=_share_or_number,
            metavar="SIZE",
        ),
    ] = None,
    method: Annotated[
        Literal["strengths", "disparity"],
        Option(help="disparity is the published filter. It keeps more edges, and more false ones."),
    ] = "strengths",
    every: Annotated[
        bool, Option("--all", help="Let --out hold every edge, with its p- and q-value.")
    ] = False,
    seed: Annotated[int, Option(help="Has no effect: nothing is drawn at random.")] = 0,
    jobs: Jobs = None,
    out: GraphOut = None,
    report: Report = None,
    save: Save = None,
) -> None:
    """Find the edges that are heavier than their ends' strengths explain."""
    inputs = [file, reading.nodes, reading.column_nodes]
    with Run(context, inputs, graphs=[out], report=report, saved=save) as run:
        found = ns.backbone(reading.network(file), fdr, keep=keep, method=method, n_jobs=jobs)
        level = 1 if every else None
        run.write(
            out, lambda to: ns.write_network(found.graph(level), to, edges=found.edges(level))
        )
        run.write(save, found.save)
        run.finish(describe_backbone(found))


def weights(
    context: Context,
    file: File,
    reading: NetworkFile,
    metric: Annotated[list[str] | None, Option(help="flux or intensity; both by default.")] = None,
    null: Annotated[
        str | None, Option(help="crwcm (default if directed), dcrem, decm, crem or uecm.")
    ] = None,
    keep_distribution: Annotated[
        bool, Option(help="Also keep the histogram of the weights.")
    ] = True,
    samples: NullGraphs = None,
    steps: Annotated[int | None, Option(help="Steps of the chain between samples.", min=1)] = None,
    fdr: Fdr = 0.05,
    seed: Seed = 0,
    jobs: Jobs = None,
    out: Out = None,
    report: Report = None,
) -> None:
    """Test which triads carry more or less weight than the links and strengths explain."""
    names = [check_choice(name, "metric", STATISTICS) for name in listed(metric)] or STATISTICS
    kinds = [_KINDS.get(NULLS[check_choice(null, "null", NULLS)], "directed")] if null else []
    inputs, samples = [file, reading.nodes, reading.column_nodes], samples_for(samples, fdr)
    with Run(context, inputs, seed=seed, tables=[out], report=report) as run:
        test = partial(ns.weight_test, reading.network(file, kinds), null=null, samples=samples)
        test = partial(test, keep_distribution=keep_distribution, steps=steps, n_jobs=jobs)
        tables = {name: test(name, rng=seed) for name in dict.fromkeys(names)}
        main = pd.concat({k: with_codes(table) for k, table in tables.items()}, names=["metric"])
        run.write(out, partial(ns.write_table, main))
        run.finish(describe_weight_tests(list(tables.values()), fdr))
