"""The names of columns that say what a column holds. This is all the readers know of names.

Each is a pattern for the `key` of a name: without case, spaces and punctuation.
"""

import re

from .names import key

# The surest first.
WEIGHTS = ("(edge)?weights?", "w|value|count|strength|freq(uency)?", "amount|combinedscore")
SCORES = ("z?scores?|z|zvalue|[zt]?stat(istic)?",)
PVALUES = ("(raw|nominal)?p(val(ue)?s?)?(raw)?",)
SIGNIFICANCE = f"(adj(usted)?)?{PVALUES[0]}(adj(ust(ed)?)?)?|[ql]val(ue)?|fdr"
VALUES = "|".join([*WEIGHTS, *SCORES, *PVALUES, "rating"])
CALENDAR = "year|quarter|month|week|day"  # the longest first
TIMES = f"time(stamp)?|date(time)?|{CALENDAR}"
# Of an edge: neither one of its ends, if there are two others, nor its weight.
CONTEXT = "type|label|layer|key|sample|site|plot|season|wave|study|edgeid|suid|pmid|pubmed"

_NUMBERED = "(id|no|number)?"
SUBJECTS = (
    f"(subject|subj|participant|patient|donor|case|person|respondent|animal|mouse){_NUMBERED}"
)
OBSERVATIONS = f"{SUBJECTS}|(sample|row|obs|observation|record|cell|gsm|srr){_NUMBERED}"
DESIGN = f"(batch|group|site){_NUMBERED}"
FEATURES = (
    "(gene|probe|probeset|transcript|feature|otu|asv|taxon|clade|entrez|ensembl|hugo|protein|peptide"
    "|mirna|metabolite)(gene)?(ids?|names?|symbol)?|idref|variable|ens[a-z]*[gt]"
)
ANNOTATIONS = (
    "symbol|(gene|transcript|effective)?"
    "(length|len|width|start|end|stop|strand|chr|chrom|chromosome|gc|gccontent|position)(bp)?"
)


def means(name: str, *patterns: str) -> bool:
    """Whether a column's name, without a unit in brackets, matches one of the patterns above."""
    bare = key(re.sub(r"(?<=\w) ?[(\[][^()\[\]]*[)\]]$", "", name))
    return any(re.fullmatch(pattern, bare) for pattern in patterns)
