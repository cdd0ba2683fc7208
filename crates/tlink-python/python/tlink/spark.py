"""Extraction on a Spark cluster. It needs the extra `tlink[spark]` on the driver and on every worker."""

from __future__ import annotations

import itertools
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import pyarrow
from pyspark.sql import Column, DataFrame, functions
from pyspark.sql.pandas.types import to_arrow_type

from . import _native, _schemas
from ._document import encode
from ._model import Model, given_or_default
from ._notes import find_columns
from ._rows import table_rows

__all__ = ["episodes", "extract", "first_dates"]

# Annotations take many times the room of their text, so a batch of input comes back in parts.
_ROWS = 256


def extract(
    df: DataFrame,
    *,
    text: str = "text",
    id: str = "id",
    date: str | None = None,
    patient: str | None = None,
    model: Model | None = None,
    real_dates: bool = False,
) -> DataFrame:
    """A row for each note, with the columns `id`, `date`, `patient`, `entities`, `relations`, `events` and `error`.

    `text`, `id`, `date` and `patient` name columns of `df`. `model` comes from `tlink.load`, and travels with the job.
    A bad row keeps its id and has an `error`, which is null for the others. With `real_dates` each range in
    `events` is a pair of dates with a precision.
    """
    notes, chosen = _notes(df, {"text": text, "id": id, "date": date, "patient": patient}, model)
    columns = _schemas.results(real_dates)
    schema = _schemas.struct({"id": notes.schema["key"].dataType, **columns})

    def task(batches: Iterable[pyarrow.RecordBatch]) -> Iterator[pyarrow.RecordBatch]:
        for batch in _parts(batches):
            results = _arrays([_result(chosen._extractor(), cells, real_dates) for cells in _cells(batch)], columns)
            yield pyarrow.RecordBatch.from_arrays([batch["key"], *results], ["id", *columns])

    return notes.mapInArrow(task, schema)


def first_dates(
    df: DataFrame,
    *,
    text: str = "text",
    id: str = "id",
    date: str | None = None,
    patient: str | None = None,
    model: Model | None = None,
    real_dates: bool = False,
) -> DataFrame:
    """The table of `tlink timeline --to csv`, from the same notes as `extract` takes. A bad row fails the job."""
    notes, chosen = _notes(df, {"text": text, "id": id, "date": date, "patient": patient}, model)
    return _by_patient(notes, chosen, "first_dates", real_dates, lambda gathered: gathered.first_dates())


def episodes(
    df: DataFrame,
    *,
    text: str = "text",
    id: str = "id",
    date: str | None = None,
    patient: str | None = None,
    model: Model | None = None,
    real_dates: bool = False,
) -> DataFrame:
    """The table of `tlink timeline --to episodes`. See `first_dates`."""
    notes, chosen = _notes(df, {"text": text, "id": id, "date": date, "patient": patient}, model)
    return _by_patient(notes, chosen, "episodes", real_dates, lambda gathered: gathered.episodes())


def _notes(df: DataFrame, named: Mapping[str, str | None], model: Model | None) -> tuple[DataFrame, Model]:
    if not hasattr(df, "mapInArrow"):
        raise TypeError(f"expected a Spark DataFrame, not {type(df).__name__}")
    chosen = given_or_default(model)
    chosen._extractor()
    columns = find_columns(df.columns, named)
    # Spark writes a timestamp in the session's time zone. A string can hold bytes that are not UTF-8, and only as
    # binary can it spoil its own row and no other.
    cells = [_column(name).cast("string").cast("binary").alias(field) for field, name in columns.items()]
    return df.select(_column(columns["id"]).alias("key"), *cells), chosen


def _by_patient(
    notes: DataFrame, model: Model, table: str, real_dates: bool, rows_of: Callable[[_native.Episodes], bytes]
) -> DataFrame:
    """Only the events are shuffled, and an executor holds one patient at a time."""
    columns = _schemas.of_table(table, real_dates)

    def find(batches: Iterable[pyarrow.RecordBatch]) -> Iterator[pyarrow.RecordBatch]:
        for batch in _parts(batches):
            rows = []
            for note in map(_decoded, _cells(batch)):
                try:
                    events = model._extractor().extract(encode(note), threads=1, for_episodes=True)
                except ValueError as error:
                    raise ValueError(f"note {note['id']}: {error}") from None
                rows += [{"who": own["patient"] or own["note"], "events": events} for own in json.loads(events)[:1]]
            yield pyarrow.RecordBatch.from_arrays(_arrays(rows, _schemas.SHUFFLED), list(_schemas.SHUFFLED))

    def gather(batches: Iterable[pyarrow.RecordBatch]) -> Iterator[pyarrow.RecordBatch]:
        found = (row for batch in _parts(batches) for row in batch.to_pylist())
        for _, own in itertools.groupby(found, lambda row: row["who"]):
            gathered = _native.Episodes(model._extractor().has_terms)
            for row in own:
                gathered.add(row["events"])
            rows = table_rows(table, rows_of(gathered), real_dates)
            yield pyarrow.RecordBatch.from_arrays(_arrays(rows, columns), list(columns))

    events = notes.mapInArrow(find, _schemas.struct(_schemas.SHUFFLED))
    return events.repartition("who").sortWithinPartitions("who").mapInArrow(gather, _schemas.struct(columns))


def _column(name: str) -> Column:
    return functions.col("`" + name.replace("`", "``") + "`")


def _parts(batches: Iterable[pyarrow.RecordBatch]) -> Iterator[pyarrow.RecordBatch]:
    return (batch.slice(start, _ROWS) for batch in batches for start in range(0, batch.num_rows, _ROWS))


def _cells(batch: pyarrow.RecordBatch) -> list[dict[str, bytes | None]]:
    cells = {name: batch[name].to_pylist() for name in batch.schema.names if name != "key"}
    return [dict(zip(cells, row)) for row in zip(*cells.values())]


def _arrays(rows: list[dict[str, Any]], columns: _schemas.Columns) -> list[pyarrow.Array]:
    return [pyarrow.array([row.get(name) for row in rows], to_arrow_type(kind)) for name, kind in columns.items()]


def _decoded(cells: dict[str, bytes | None]) -> dict[str, str | None]:
    note = {}
    for field, cell in cells.items():
        try:
            note[field] = None if cell is None else cell.decode()
        except UnicodeDecodeError:
            raise ValueError(f"the {field} is not UTF-8") from None
    return note


def _result(extractor: _native.Extractor, cells: dict[str, bytes | None], real_dates: bool) -> dict[str, Any]:
    try:
        # Spark runs a task for each core.
        line = extractor.extract(encode(_decoded(cells)), threads=1, for_episodes=False)
        result = {**json.loads(line), "events": table_rows("events", _native.events(line, complete=False), real_dates)}
    except (ValueError, RuntimeError) as error:
        return {"error": str(error)}
    for entity in result["entities"]:
        entity["properties"] = [(name, _joined(value)) for name, value in entity["properties"].items()]
    return result


def _joined(value: str | list[str]) -> str:
    return value if isinstance(value, str) else "|".join(value)
