"""Many raw notes, through the extension's threads and back in order."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Mapping
from typing import Any

from . import _native
from ._document import Document, encode
from ._files import Reader, warn

# How far the input is read ahead, for each thread.
_NOTES = 32
_BYTES = 1 << 20
_END = object()


def rows(notes: Any, columns: Mapping[str, str | None]) -> tuple[Iterator[object], dict[str, str]]:
    """The notes, and the column that the user named for each field."""
    named = {field: column for field, column in columns.items() if column is not None}
    if isinstance(notes, (str, bytes, Mapping, Document)):
        raise TypeError("expected many notes: give one to extract(), and a path to tlink.read()")
    if not hasattr(notes, "itertuples"):
        return iter(notes), named
    # A DataFrame iterates over the names of its columns.
    used = list(find_columns(list(notes.columns), columns).values())
    return (dict(zip(used, cells)) for cells in zip(*(notes[column] for column in used))), named


def find_columns(present: list[str], columns: Mapping[str, str | None]) -> dict[str, str]:
    """A table's column for each field: the one that was named, or else any with the field's own name."""
    found = {}
    for field, named in columns.items():
        column = field if named is None else named
        if present.count(column) == 1:
            found[field] = column
        elif named is not None or field == "text" or column in present:
            raise ValueError(f"{field}= must name one of the columns: {', '.join(map(str, present))}")
    if "date" not in found:
        warn(['the notes have no dates, so "today" or "3 weeks ago" cannot be dated: name their column with date='])
    return found


def extract(
    stream: _native.Stream, notes: Iterator[object], named: Mapping[str, str], skip_bad: bool
) -> Iterator[bytes]:
    for number, result in enumerate(_results(stream, _lines(notes, named)), 1):
        if isinstance(result, bytes):
            yield result
        elif skip_bad:
            warn([f"note {number}: {result}; it was passed over"])
        else:
            raise type(result)(f"note {number}: {result}") from None


def _lines(notes: Iterator[object], named: Mapping[str, str]) -> Iterator[bytes | Exception]:
    """Each note's line, or what is wrong with the note."""
    number = 0
    while True:
        number += 1
        try:
            note = next(notes, _END)
        except ValueError as error:
            # Any other iterator may have ended by raising, and the rest of its notes would be lost unseen.
            if not isinstance(notes, Reader) or notes.native.is_broken():
                raise
            yield error
            continue
        if note is _END:
            return
        try:
            yield encode(_fields(note, named), f"note-{number}")
        except (TypeError, ValueError) as error:
            yield error


def _fields(note: object, named: Mapping[str, str]) -> dict[str, object]:
    row = vars(note) if isinstance(note, Document) else note if isinstance(note, Mapping) else {"text": note}
    for field, column in named.items():
        if column not in row:
            raise ValueError(f"it lacks the column that {field}= names")
    fields = {field: row.get(named.get(field, field)) for field in ("text", "id", "date", "patient")}
    # Extraction takes only a DOCTIME from the annotations. Episodes use them all.
    return {
        **fields,
        "date_order": row.get("date_order"),
        **{key: row.get(key, []) for key in ("entities", "relations")},
    }


def _results(stream: _native.Stream, lines: Iterator[bytes | Exception]) -> Iterator[bytes | Exception]:
    waiting: deque[int | Exception] = deque()
    size = 0

    def take() -> bytes | Exception:
        nonlocal size
        first = waiting.popleft()
        if isinstance(first, Exception):
            return first
        size -= first
        try:
            return stream.pop()
        except ValueError as error:
            return error

    failure = None
    while True:
        try:
            line = next(lines, None)
        except Exception as error:  # noqa: BLE001 - it is raised below
            line, failure = None, error
        if line is None:
            break
        if isinstance(line, bytes):
            stream.push(line)
            size += len(line)
        waiting.append(len(line) if isinstance(line, bytes) else line)
        while len(waiting) >= _NOTES * stream.threads or size > _BYTES * stream.threads:
            yield take()
    # The notes that came before a failure of the input keep their results.
    while waiting:
        yield take()
    if failure is not None:
        raise failure
