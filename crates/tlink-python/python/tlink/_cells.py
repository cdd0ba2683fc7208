"""A note's text, ids and date, as they come out of a DataFrame or a database. No message quotes a value."""

from __future__ import annotations

import datetime
import decimal
import math
import numbers
import re
import uuid

_ISO_DAY = re.compile(r"([0-9]{4}-[0-9]{2}-[0-9]{2})(?:[T ]|$)")
# What `astype(str)` and exports make of a missing date.
_NO_DATE = frozenset(["", "<na>", "n/a", "na", "nan", "nat", "none", "null"])


def _is_missing(value: object) -> bool:
    is_nan = isinstance(value, (numbers.Real, decimal.Decimal)) and math.isnan(value)
    return value is None or is_nan or type(value).__name__ in ("NAType", "NaTType")


def text(value: object) -> str:
    if isinstance(value, str):
        return value
    if _is_missing(value):
        raise ValueError("the text is missing")
    raise TypeError(f"the text must be a str, not {type(value).__name__}")


def name(value: object, what: str) -> str | None:
    """An id. pandas turns a column of integers into floats if any is missing."""
    if isinstance(value, (str, numbers.Integral, uuid.UUID)):
        return str(value) or None
    if _is_missing(value):
        return None
    if isinstance(value, numbers.Number):
        return str(value).removesuffix(".0")
    raise TypeError(f"the {what} must be a str or a number, not {type(value).__name__}")


def day(value: object) -> str | None:
    """A date in ISO form. A time gives the day on its own clock."""
    is_numpy = type(value).__name__ == "datetime64"
    if not (is_numpy or isinstance(value, (str, datetime.date))):
        if _is_missing(value):
            return None
        raise TypeError(f"the date must be a str, a date or a datetime, not {type(value).__name__}")
    written = str(value).strip()
    if written.lower() in _NO_DATE:
        return None
    match = _ISO_DAY.match(written)
    try:
        return datetime.date.fromisoformat(match[1] if match else "").isoformat()
    except ValueError:
        raise ValueError("the date is not a day in ISO form, such as 2024-05-13") from None
