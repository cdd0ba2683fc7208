"""How many threads the extension uses."""

from __future__ import annotations

import operator
import os

from . import _native

_MOST = 1024


def count(threads: int | None) -> int | None:
    """Checks the keyword `threads`."""
    if threads is not None and not 1 <= operator.index(threads) <= _MOST:
        raise ValueError(f"threads: expected a number from 1 to {_MOST}")
    return threads


def _empty_tensor_pool() -> None:
    """Starts candle's own pool with no workers. It cannot be made again, so a forked child would wait on it for ever.

    The environment is the only way to size it. tlink's pools already spread the work.
    """
    variable = "CANDLE_NUM_THREADS"
    before = os.environ.get(variable)
    os.environ[variable] = "1"
    _native.start_tensor_pool()
    if before is None:
        del os.environ[variable]
    else:
        os.environ[variable] = before


_empty_tensor_pool()
