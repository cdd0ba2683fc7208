"""Annotations as flat rows, for `pandas.DataFrame`."""

from __future__ import annotations

import datetime
import json
from typing import Any

from . import _native
from ._document import Document, Entity, decode
from ._files import Corpus, lines

Row = dict[str, Any]


def entity_rows(documents: Corpus) -> list[Row]:
    """A row for each entity, with a column for each property. `offset_begin` and `offset_end` take in all its spans."""
    rows = []
    for document in map(decode, lines(documents)):
        for entity in document.entities:
            begin = min((span[0] for span in entity.spans), default=None)
            end = max((span[1] for span in entity.spans), default=None)
            row = {**_note(document), "id": entity.id, "type": entity.type, "text": _words(document, entity)}
            row.update(offset_begin=begin, offset_end=end)
            rows.append(_with_properties(row, entity.properties))
    return rows


def relation_rows(documents: Corpus) -> list[Row]:
    """A row for each link, with the words at its ends."""
    rows = []
    for document in map(decode, lines(documents)):
        words = {entity.id: _words(document, entity) for entity in document.entities}
        for link in document.relations:
            row = {**_note(document), "id": link.id, "type": link.type, "label": link.label, "score": link.score}
            row.update(source=link.source, source_text=words.get(link.source))
            row.update(target=link.target, target_text=words.get(link.target))
            rows.append(_with_properties(row, link.properties))
    return rows


def event_rows(documents: Corpus, *, real_dates: bool = False) -> list[Row]:
    """A row for each event, with its dates: the table that `tlink extract --to csv` writes.

    Rules first fill in any property that an event or a time lacks, as `tlink timeline` does. With `real_dates` the
    columns are those of `--to parquet`: each range is a pair of `datetime.date`s with a precision.
    """
    events = (_native.events(line, complete=True) for line in lines(documents))
    return [row for own in events for row in table_rows("events", own, real_dates)]


def table_rows(table: str, rows: bytes, real_dates: bool) -> list[Row]:
    """The rows that the extension gave as JSON."""
    if not real_dates:
        return list(json.loads(rows))
    columns, cells = json.loads(_native.real_dates(table, rows))
    day = datetime.date.fromisoformat
    return [
        {name: day(cell) if is_date and cell else cell for (name, is_date), cell in zip(columns, own)} for own in cells
    ]


def _note(document: Document) -> Row:
    return {"patient": document.patient, "note": document.id, "note_date": document.date}


def _words(document: Document, entity: Entity) -> str:
    return entity.text or " ".join(document.text[begin:end] for begin, end in entity.spans)


def _with_properties(row: Row, properties: Row) -> Row:
    return {**row, **{f"property_{name}" if name in row else name: value for name, value in properties.items()}}
