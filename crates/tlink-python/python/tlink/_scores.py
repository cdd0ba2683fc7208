"""Scoring predictions."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import TypedDict

from . import _native
from ._files import Corpus, lines, warn


class Score(TypedDict):
    """One row of `tlink evaluate`. Under closure, precision and recall each have their own count of right answers."""

    reference: int
    predicted: int
    precision_correct: int
    recall_correct: int
    precision: float
    recall: float
    f1: float


def evaluate(
    reference: Corpus,
    predicted: Corpus,
    *,
    include: str | Iterable[str] = (),
    exclude: str | Iterable[str] = (),
    temporal_closure: bool = False,
    overlap: bool = False,
) -> dict[str, Score]:
    """The rows of `tlink evaluate`, by name. Each side is a path or documents, and documents pair by id.

    `include` and `exclude` take anaforatools' expressions, such as `"TLINK:Type:CONTAINS"`.
    """
    include, exclude = ([given] if isinstance(given, str) else list(given) for given in (include, exclude))
    if temporal_closure and not (include or exclude):
        raise ValueError('temporal_closure needs the links to be named, as in include="TLINK:Type"')
    ours, theirs = _by_id(reference), _by_id(predicted)
    if not ours:
        raise ValueError("the reference has no documents; an iterator gives them only once")
    warn(f"no predictions for {id!r}, so all of it counts as missed" for id in ours if id not in theirs)
    if strays := len(theirs.keys() - ours.keys()):
        warn([f"{strays} of {len(theirs)} documents have no reference and are not scored"])
    pairs = [(line, theirs.get(id)) for id, line in ours.items()]
    scores, warnings = _native.evaluate(pairs, include, exclude, temporal_closure, overlap)
    warn(warnings)
    if not scores:
        warn(["neither side has any annotation that is selected; include and exclude are sensitive to letter case"])
    return scores


def _by_id(corpus: Corpus) -> dict[str, bytes]:
    found = {}
    for line in lines(corpus, allow_missing_text=True):
        id = json.loads(line)["id"]
        if id in found:
            raise ValueError(f"two documents are named {id!r}, so they cannot be paired")
        found[id] = line
    return found
