"""The columns of the tables that `tlink.spark` gives."""

from __future__ import annotations

import json

from pyspark.sql import types

from . import _native

Columns = dict[str, types.DataType]

_KINDS: Columns = {
    "": types.StringType(),
    "int": types.IntegerType(),
    "long": types.LongType(),
    "double": types.DoubleType(),
    "boolean": types.BooleanType(),
    "binary": types.BinaryType(),
}


def struct(columns: Columns) -> types.StructType:
    return types.StructType([types.StructField(name, kind) for name, kind in columns.items()])


def _columns(names: str) -> Columns:
    """Each is a string, unless a colon and a type follow its name."""
    return {name: _KINDS[kind] for name, _, kind in (own.partition(":") for own in names.split())}


def of_table(table: str, real_dates: bool) -> Columns:
    """The columns of `events`, `first_dates` or `episodes`."""
    columns = _TABLES[table]
    if not real_dates:
        return columns
    names, _ = json.loads(_native.real_dates(table, b"[]"))
    return {name: types.DateType() if is_date else columns.get(name, types.StringType()) for name, is_date in names}


def results(real_dates: bool) -> Columns:
    """The columns of an extracted note, but for its id."""
    entity = {
        **_columns("id type"),
        "spans": types.ArrayType(types.ArrayType(types.IntegerType())),
        "text": types.StringType(),
        "properties": types.MapType(types.StringType(), types.StringType()),
    }
    event = {name: kind for name, kind in of_table("events", real_dates).items() if name not in _OF_NOTE}
    return {
        **_columns("date patient"),
        "entities": types.ArrayType(struct(entity)),
        "relations": types.ArrayType(struct(_columns("id type label source target score:double"))),
        "events": types.ArrayType(struct(event)),
        "error": types.StringType(),
    }


SHUFFLED = _columns("who events:binary")
# A note's own row has these, so its events do not.
_OF_NOTE = ("patient", "note", "note_date")
_TABLES = {
    "events": _columns(
        """patient note note_date section words offset_begin:int offset_end:int doc_time_rel polarity modality subject
        start_earliest start_latest end_earliest end_latest basis score:double concept standing date start_basis
        end_basis conflict:boolean kind dose result reason reason_begin:int reason_end:int start_score:double
        end_score:double anchor days_earliest:long days_latest:long step:int name fingerprint flags code
        concept_id:long"""
    ),
    "first_dates": _columns(
        """patient concept first last first_note first_offset_begin:int first_offset_end:int last_note
        last_offset_begin:int last_offset_end:int first_basis last_basis first_range last_range mentions:long
        happened:long conflict:boolean kind code"""
    ),
    "episodes": _columns(
        """patient concept kind episode:int start end status first_seen last_seen start_range start_basis
        start_score:double start_note start_offset_begin:int start_offset_end:int end_range end_basis end_score:double
        end_note end_offset_begin:int end_offset_end:int last_seen_note last_seen_offset_begin:int
        last_seen_offset_end:int mentions:long conflict:boolean against code"""
    ),
}
