"""Precision and recall of the rules that compare statements, on model-labelled pairs.

The pairs in contradictions.tsv were split at random before any rule was written. Only the tuning
half may guide a change, so `--mistakes` lists that half alone.
"""

import argparse
import csv
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from harness import share

from smriti.model.statements import RESEMBLES, answers, relate, resembles


class Pair(NamedTuple):
    half: str
    label: str
    first: str
    second: str


def related(kind: str) -> Callable[[str, str], bool]:
    return lambda a, b: (relation := relate(a, b)) is not None and relation.kind == kind


# For each label: the rule that should find it, and the labels that it must be told from.
RULES = {
    "opposes": (related("opposes"), ("restates", "compatible")),
    "restates": (related("restates"), ("opposes", "compatible")),
    "same-work": (lambda a, b: resembles(a, b) >= RESEMBLES, ("other-work",)),
    "answered": (answers, ("unanswered",)),
}


def pairs() -> list[Pair]:
    with Path(__file__).with_suffix(".tsv").open(encoding="utf-8", newline="") as file:
        return [Pair(**row) for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mistakes", action="store_true", help="list the tuning half's mistakes")
    wants_mistakes = parser.parse_args().mistakes
    for half in ("tuning",) if wants_mistakes else ("tuning", "held-out"):
        for label, (rule, others) in RULES.items():
            judged = [p for p in pairs() if p.half == half and p.label in (label, *others)]
            found = {p for p in judged if rule(p.first, p.second)}
            wanted = {p for p in judged if p.label == label}
            right = len(found & wanted)
            print(
                f"{half:9} {label:10} precision {share(right, len(found)):16}"
                f" recall {share(right, len(wanted)):16} of {len(judged)} pairs"
            )
            for pair in sorted(found ^ wanted) if wants_mistakes else ():
                print(f"    {pair.label}: {pair.first} | {pair.second}")


if __name__ == "__main__":
    main()
