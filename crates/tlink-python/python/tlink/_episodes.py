"""What all of a patient's notes say together."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any

from . import _native, _notes
from ._document import Document
from ._files import StrPath, read
from ._model import Model, given_or_default
from ._rows import Row, table_rows


def first_dates(
    notes: StrPath | Iterable[Any],
    *,
    text: str | None = None,
    id: str | None = None,
    date: str | None = None,
    patient: str | None = None,
    model: Model | None = None,
    real_dates: bool = False,
) -> list[Row]:
    """A row for each patient and concept, with its first and last date: the table of `tlink timeline --to csv`.

    `notes` is a path, or what `Model.extract_many` takes or gives, in any order. `model` reads those that are raw.
    With `real_dates` each range is also a pair of `datetime.date`s with a precision, as in Parquet.
    """
    gathered = _gather(notes, {"text": text, "id": id, "date": date, "patient": patient}, model)
    return table_rows("first_dates", gathered.first_dates(), real_dates)


def episodes(
    notes: StrPath | Iterable[Any],
    *,
    text: str | None = None,
    id: str | None = None,
    date: str | None = None,
    patient: str | None = None,
    model: Model | None = None,
    real_dates: bool = False,
) -> list[Row]:
    """A row for each course, bout or procedure: the table of `tlink timeline --to episodes`. See `first_dates`."""
    gathered = _gather(notes, {"text": text, "id": id, "date": date, "patient": patient}, model)
    return table_rows("episodes", gathered.episodes(), real_dates)


def _gather(notes: Any, columns: Mapping[str, str | None], model: Model | None) -> _native.Episodes:
    if isinstance(notes, (str, os.PathLike)):
        text, id, date, patient = columns.values()
        notes, columns = read(notes, text_column=text, id_column=id, date_column=date, patient_column=patient), {}
    rows, named = _notes.rows([notes] if isinstance(notes, (Document, Mapping)) else notes, columns)
    chosen = given_or_default(model)
    extractor = chosen._extractor()
    gathered = _native.Episodes(extractor.has_terms)
    for events in _notes.extract(extractor.stream(chosen._threads, for_episodes=True), rows, named, skip_bad=False):
        gathered.add(events)
    return gathered
