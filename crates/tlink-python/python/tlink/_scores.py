"""Scoring predictions."""

from __future__ import annotations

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
    ours, theirs = (list(lines(side, to_score=True)) for side in (reference, predicted))
    if not ours:
        raise ValueError("the reference has no documents; an iterator gives them only once")
    scores, warnings = _native.evaluate(ours, theirs, include, exclude, temporal_closure, overlap)
    warn(warnings)
    return scores
