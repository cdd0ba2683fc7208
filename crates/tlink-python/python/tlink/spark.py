"""Extraction on a Spark cluster. It needs the extra `tlink[spark]` on the driver and on every worker."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow
from pyspark.sql import Column, DataFrame, functions, types
from pyspark.sql.pandas.types import to_arrow_type

from . import _native
from ._document import encode
from ._model import Model, load
from ._notes import find_columns

__all__ = ["extract"]

# Annotations take many times the room of their text, so a batch of input comes back in parts.
_ROWS = 256
_STRING, _INT, _DOUBLE = types.StringType(), types.IntegerType(), types.DoubleType()


def _rows_of(**columns: types.DataType) -> types.ArrayType:
    return types.ArrayType(types.StructType([types.StructField(name, kind) for name, kind in columns.items()]))


_RESULTS: dict[str, types.DataType] = {
    "date": _STRING,
    "patient": _STRING,
    "entities": _rows_of(
        id=_STRING,
        type=_STRING,
        spans=types.ArrayType(types.ArrayType(_INT)),
        text=_STRING,
        properties=types.MapType(_STRING, _STRING),
    ),
    "relations": _rows_of(id=_STRING, type=_STRING, label=_STRING, source=_STRING, target=_STRING, score=_DOUBLE),
    "events": _rows_of(
        section=_STRING,
        words=_STRING,
        offset_begin=_INT,
        offset_end=_INT,
        doc_time_rel=_STRING,
        polarity=_STRING,
        modality=_STRING,
        subject=_STRING,
        start_earliest=_STRING,
        start_latest=_STRING,
        end_earliest=_STRING,
        end_latest=_STRING,
        basis=_STRING,
        score=_DOUBLE,
        concept=_STRING,
        standing=_STRING,
        date=_STRING,
        start_basis=_STRING,
        end_basis=_STRING,
        conflict=types.BooleanType(),
    ),
    "error": _STRING,
}


def extract(
    df: DataFrame,
    *,
    text: str = "text",
    id: str = "id",
    date: str | None = None,
    patient: str | None = None,
    model: Model | None = None,
) -> DataFrame:
    """A row for each note, with the columns `id`, `date`, `patient`, `entities`, `relations`, `events` and `error`.

    `text`, `id`, `date` and `patient` name columns of `df`. `model` comes from `tlink.load`, and travels with the job.
    A bad row keeps its id and has an `error`, which is null for the others.
    """
    if not hasattr(df, "mapInArrow"):
        raise TypeError(f"expected a Spark DataFrame, not {type(df).__name__}")
    chosen = load() if model is None else model
    if not isinstance(chosen, Model):
        raise TypeError(f"model: expected what tlink.load returns, not {type(model).__name__}")
    chosen._extractor()
    columns = find_columns(df.columns, {"text": text, "id": id, "date": date, "patient": patient})
    # Spark writes a timestamp in the session's time zone. A string can hold bytes that are not UTF-8, and only as
    # binary can it spoil its own row and no other.
    cells = [_column(name).cast("string").cast("binary").alias(field) for field, name in columns.items()]
    notes = df.select(_column(id).alias("key"), *cells)
    fields = {"id": notes.schema["key"].dataType, **_RESULTS}
    schema = types.StructType([types.StructField(name, kind) for name, kind in fields.items()])

    def task(batches: Iterable[pyarrow.RecordBatch]) -> Iterator[pyarrow.RecordBatch]:
        for batch in batches:
            for start in range(0, batch.num_rows, _ROWS):
                yield _annotate(chosen._extractor(), batch.slice(start, _ROWS))

    return notes.mapInArrow(task, schema)


def _column(name: str) -> Column:
    return functions.col("`" + name.replace("`", "``") + "`")


def _annotate(extractor: _native.Extractor, batch: pyarrow.RecordBatch) -> pyarrow.RecordBatch:
    cells = {name: batch[name].to_pylist() for name in batch.schema.names if name != "key"}
    results = [_result(extractor, dict(zip(cells, row))) for row in zip(*cells.values())]
    columns = [
        pyarrow.array([row.get(name) for row in results], to_arrow_type(kind)) for name, kind in _RESULTS.items()
    ]
    return pyarrow.RecordBatch.from_arrays([batch["key"], *columns], ["id", *_RESULTS])


def _result(extractor: _native.Extractor, cells: dict[str, bytes | None]) -> dict[str, Any]:
    note = {}
    for field, cell in cells.items():
        try:
            note[field] = None if cell is None else cell.decode()
        except UnicodeDecodeError:
            return {"error": f"the {field} is not UTF-8"}
    try:
        # Spark runs a task for each core.
        line = extractor.extract(encode(note), threads=1)
        result = {**json.loads(line), "events": json.loads(_native.events(line, complete=False))}
    except (ValueError, RuntimeError) as error:
        return {"error": str(error)}
    for entity in result["entities"]:
        entity["properties"] = [(name, _joined(value)) for name, value in entity["properties"].items()]
    return result


def _joined(value: str | list[str]) -> str:
    return value if isinstance(value, str) else "|".join(value)
