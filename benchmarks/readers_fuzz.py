"""Damage small files at random, and check that reading gives a result or an `InputError`.

``python benchmarks/readers_fuzz.py [PARSER ...] [--seconds 600] [--seed 0]``

Anything else, warnings included, is printed once with its file, and the exit status is 1.
"""

import argparse
import faulthandler
import logging
import random
import re
import time
import traceback
import warnings
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import show

import netsieve as ns

INPUTS = Path(__file__).resolve().parents[1] / "tests/io/inputs"
TABLES = [
    b"year,exporter,importer,tonnes\n2020,DE,FR,3\n2020,FR,NA,1.5\n2021,NA,DE,2\n2021,DE,NA,7\n",
    b"Title\n\n;a;b;c\na;;1,5;2\nb;3;;NA\nc;0;1;\n\nSource: a survey\n",
    b"1\t1\t3\t881250949\n1\t2\t4\t881250950\n2\t1\t5\t881250999\n3\t9\t1\t881251949\n",
    b"country,1990,2000,2010\n" + b"".join(b"c%d,1.5,%d.25,-3.1\n" % (k, k) for k in range(7)),
    b"# Constructed from biom file\n#OTU ID\ts1\ts2\ts3\nx\t1.0\t0.0\t4.0\ny\t2.0\t7.0\t0.0\n",
    b'ResponseId,Q1,Q2\nResponse ID,"a, b",c\n"{""ImportId"":""r""}",x,y\nR_1,1,2\nR_2,3,4\n',
    b"userId,movieId,rating\n1,1,3\n1,2,4\n2,5,1\n2,7,2\n",
    b"0 1 0 2\n1 0 0 0\n0 3 0 1\n1 0 1 0\n",
]
SEEDS = {
    "text": [("a.csv", table) for table in TABLES],
    "konect": [("out.a", b"% sym multisigned\n% 3 3 3\n1 2 -1 10\n2 1 1 11\n2 3 1 12\n")],
    "json": [("a.json", b'[{"source":"a","target":"b","z":1.5},{"source":"b","target":7,"z":2}]')],
    "tenx": [
        (
            "matrix.mtx",
            b"%%MatrixMarket matrix coordinate integer general\n%\n2 3 3\n1 1 4\n2 2 1\n1 3 2\n",
        ),
        ("features.tsv", b"G1\tA\tGene Expression\nG2\tA\tAntibody Capture\n"),
        ("barcodes.tsv", b"AAC-1\nAAG-1\nAAT-1\n"),
    ],
    "graphml": [],
    "gexf": [],
    "gml": [],
    "pajek": [],
    "sif": [],
}
ENDINGS = {".csv": "text", ".tsv": "text", ".txt": "text", ".net": "pajek", ".paj": "pajek"}
for file in sorted(INPUTS.iterdir()):
    parser = "konect" if "konect" in file.name else ENDINGS.get(file.suffix, file.suffix[1:])
    if parser in SEEDS and file.stat().st_size < 3000:
        SEEDS[parser].append((file.name, file.read_bytes()))

PIECES = [
    *(bytes([sign]) for sign in b"\n\r\t ,;|\"'#%*:<>[]{}-+.0\0\xff"),
    *b"NA nan inf -inf 1e999 1e308 -1 1 2 0.5 1,5 99999999999999999999 4611686018427387905".split(),
    *b"source target weight type id label name bipartite true null gene 2020-01-01".split(),
    *(text.encode() for text in ("\ufeff", "é", "\u2212", "\u00b2", "\u0663", "\\ud800", "")),
]
OPTIONS = {
    "directed": [True, False],
    "bipartite": [True, False],
    "layout": ["edges", "matrix"],
    "weight": [False, 3, "weight"],
    "count_repeats": [True],
    "source": [1, 2],
    "header": [True, False],
    "comments": [True, False],
    "separator": [",", " ", "tab"],
    "decimal": [","],
    "where": ["1=1", "weight=2"],
    "transpose": [True, False],
    "drop": [[1]],
    "keep": [[2]],
}
SHARED = ["header", "comments", "separator", "decimal", "where"]
READERS = {
    ns.read_network: [*list(OPTIONS)[:6], *SHARED],
    ns.read_scores: ["bipartite", "layout", "source", *SHARED],
    ns.read_samples: ["transpose", "drop", "keep", *SHARED],
}


def damaged(data, rng):
    """Replace, repeat, swap or remove a few words or lines."""
    for _ in range(rng.choice([1, 1, 1, 2, 3, 8])):
        lines = rng.random() < 0.25
        parts = (data.splitlines(True) if lines else re.findall(rb"(?s)[\w.]+|.", data)) or [b""]
        k, other = rng.randrange(len(parts)), rng.randrange(len(parts))
        match rng.randrange(8):
            case 0 | 1:
                parts[k] = rng.choice(PIECES)
            case 2:
                parts.insert(k, rng.choice(PIECES))
            case 3:
                parts.insert(k, parts[other])
            case 4:
                parts[k], parts[other] = parts[other], parts[k]
            case 5:
                del parts[k : k + rng.choice([1, 1, 3, len(parts)])]
            case _:  # everywhere, which keeps the file well formed more often
                old, new = parts[k], rng.choice([*PIECES, parts[other]])
                parts = [new if part == old else part for part in parts]
        data = b"".join(parts)
    return data


def fuzz(parser, seconds, seed):
    rng, counts, seen = random.Random(seed), Counter(), set()
    start = time.process_time()
    with TemporaryDirectory() as folder, warnings.catch_warnings(action="error"):
        while time.process_time() - start < seconds:
            for name, data in SEEDS[parser] if parser == "tenx" else ():
                Path(folder, name).write_bytes(data)
            name, data = rng.choice(SEEDS[parser])
            (path := Path(folder, name)).write_bytes(data := damaged(data, rng))
            read = rng.choice(list(READERS)) if parser in ("text", "json") else ns.read_network
            read, path = (ns.read_samples, folder) if parser == "tenx" else (read, path)
            chosen = rng.sample(READERS[read], rng.choice([0, 0, 1, 2]))
            options = {option: rng.choice(OPTIONS[option]) for option in chosen}
            try:
                read(path, **options)
                counts["results"] += 1
            except ns.InputError:
                counts["refusals"] += 1
            except Exception as error:
                counts["faults"] += 1
                frames = traceback.extract_tb(error.__traceback__)
                place = [(f.filename, f.lineno) for f in frames if "netsieve" in f.filename][-1]
                if place not in seen:
                    seen.add(place)
                    print(f"{error!r} at {place}: {read.__name__}, {options}, {name}", flush=True)
                    print(f"    {data!r}", flush=True)
    row = {"parser": parser, "CPU seconds": round(time.process_time() - start)}
    return (
        row | {"cases": counts.total()} | {k: counts[k] for k in ("results", "refusals", "faults")}
    )


if __name__ == "__main__":
    logging.disable()
    faulthandler.enable()
    command = argparse.ArgumentParser(description=__doc__)
    command.add_argument("parsers", nargs="*", choices=list(SEEDS))
    command.add_argument("--seconds", type=float, default=600, help="of CPU, per parser")
    command.add_argument("--seed", type=int, default=0)
    given = command.parse_args()
    rows = [fuzz(parser, given.seconds, given.seed) for parser in given.parsers or SEEDS]
    show("Fuzzing the readers", rows)
    raise SystemExit(any(row["faults"] for row in rows))
