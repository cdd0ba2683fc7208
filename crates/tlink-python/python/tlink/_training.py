"""Training a model."""

from __future__ import annotations

import json
import logging
import os
from collections.abc import Iterable, Mapping
from typing import Any

from . import _native, _threads
from ._files import Corpus, StrPath, lines, paths, warn
from ._model import Model, load


def train(
    documents: Corpus | list[StrPath],
    output: StrPath,
    *,
    recipe: StrPath | None = None,
    settings: Mapping[str, object] | None = None,
    seed: int | None = None,
    dev: Corpus = (),
    unlabeled: StrPath | Iterable[StrPath] = (),
    teachers: StrPath | Iterable[StrPath] = (),
    force: bool = False,
    threads: int | None = None,
) -> Model:
    """Trains a model into the folder `output`, as `tlink train` does, and loads it.

    A list of paths is several corpora, as on the command line.
    `settings` changes the recipe, as in `{"schedule.max_epochs": 3}`. Each epoch is logged to the logger `tlink` at the
    level INFO. After an interruption, the same call goes on from the last epoch.
    """
    if seed is not None and not 0 <= seed < 2**32:
        raise ValueError(f"seed: expected a number from 0 to {2**32 - 1}")
    archives, teacher_folders = paths(unlabeled), paths(teachers)
    if teacher_folders and not archives:
        raise ValueError("teachers need notes to label: give unlabeled=")
    warnings = _native.train(
        corpora=_corpora(documents),
        output=output,
        recipe=recipe,
        settings=[f"{key}={_setting(value)}" for key, value in (settings or {}).items()],
        seed=seed,
        dev=dev if isinstance(dev, (str, os.PathLike)) else list(lines(dev)) or None,
        unlabeled=archives,
        teachers=teacher_folders,
        force=force,
        threads=_threads.count(threads),
        report=logging.getLogger("tlink").info,
    )
    warn(warnings)
    return load(output, threads=threads)


def _corpora(given: Any) -> list[StrPath | list[bytes]]:
    several = given if isinstance(given, list) and given else [given]
    return several if all(isinstance(own, (str, os.PathLike)) for own in several) else [list(lines(given))]


def _setting(value: object) -> str:
    # JSON and TOML spell booleans and lists alike.
    return json.dumps(value) if isinstance(value, (bool, list, tuple)) else str(value)
