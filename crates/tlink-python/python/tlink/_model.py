"""A model with its rules."""

from __future__ import annotations

import datetime
import functools
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from . import _native, _notes, _threads
from ._document import Annotated, Document, decode, encode
from ._files import StrPath, paths

_Files = tuple[tuple[str, bytes], ...]


class _Settings(NamedTuple):
    """All but the model's own files. It holds contents and not paths, so that it means the same on any machine."""

    has_folder: bool
    no_model: bool
    terms_file: _Files
    terms: tuple[tuple[str, str], ...]
    cues: _Files
    date_order: str | None
    threshold: float | None
    links: str

    def open(
        self, folder: StrPath | None, terms_file: StrPath | None, cues: list[StrPath], threads: int | None
    ) -> _native.Extractor:
        return _native.Extractor(
            folder, self.no_model, terms_file, self.terms, cues, self.date_order, self.threshold, self.links, threads
        )


class Model:
    """What `tlink.load` returns. It can be shared between threads, and pickled."""

    _engine: _native.Extractor
    _settings: _Settings
    _threads: int | None

    def __init__(self) -> None:
        raise TypeError("use tlink.load() to get a model")

    def extract(
        self,
        text: str,
        *,
        date: str | datetime.date | None = None,
        id: str | int | None = None,
        patient: str | int | None = None,
    ) -> Document:
        """The events, times and links in a raw note. `date` is the day on which it was written."""
        line = encode({"text": text, "date": date, "id": id, "patient": patient})
        return decode(self._extractor().extract(line, self._threads))

    def extract_many(
        self,
        notes: Iterable[Any],
        *,
        text: str | None = None,
        id: str | None = None,
        date: str | None = None,
        patient: str | None = None,
        skip_bad: bool = False,
    ) -> Iterator[Document]:
        """The same for many notes: lazily, in order, and on all the model's threads.

        `notes` is a pandas DataFrame, or an iterable of strings, dicts or documents. `text`, `id`, `date` and `patient`
        name the columns, where those have other names. With `skip_bad`, a bad note gives a warning and no document.
        """
        rows, named = _notes.rows(notes, {"text": text, "id": id, "date": date, "patient": patient})
        return _notes.extract(self._extractor().stream(self._threads), rows, named, skip_bad)

    def predict(self, document: Annotated) -> Document:
        """A copy of the document with the model's links between its entities, in place of any that it had."""
        if self._settings.no_model:
            raise ValueError("predict needs a model, and this was loaded with no_model")
        return decode(self._engine.predict(encode(document), self._threads))

    def __repr__(self) -> str:
        kind = "rules alone" if self._settings.no_model else "trained" if self._settings.has_folder else "ready-made"
        return f"<tlink.Model: {kind}>"

    def __reduce__(self) -> tuple[Callable[..., Model], tuple[object, ...]]:
        return _restore, (self._files, self._settings, self._threads)

    def _extractor(self) -> _native.Extractor:
        if not self._engine.finds_events:
            raise ValueError(
                "this model only links the entities that it is given: use predict, name the events with terms=, "
                'or train with recipe="end-to-end"'
            )
        return self._engine

    @functools.cached_property
    def _files(self) -> _Files:
        """The model as it was loaded, whatever has become of its folder since."""
        if not self._settings.has_folder:
            return ()
        with tempfile.TemporaryDirectory() as folder:
            self._engine.save(folder)
            return _contents(sorted(Path(folder).iterdir()))


def load(
    path: StrPath | None = None,
    *,
    terms: StrPath | Mapping[str, str | Iterable[str]] | None = None,
    cues: StrPath | Iterable[StrPath] = (),
    date_order: str | None = None,
    threshold: float | None = None,
    links: str = "predicted",
    no_model: bool = False,
    threads: int | None = None,
) -> Model:
    """The model in a folder, or else the ready-made English one, which is for non-commercial use.

    Args:
        terms: a CSV of `concept,term`, or a dict from each concept to its terms. Each mention is an event.
        cues: files of cue rules and section headings, to add to the built-in ones.
        date_order: `"dmy"` reads 3/5/24 in a note's text as 3 May. The default is month first.
        threshold: the score from which a link is given, in place of the model's.
        links: `"predicted"`, `"minimal"` (the fewest that say the same) or `"closure"` (all that follow).
        no_model: work by rules alone. The events are the mentions of `terms`, and there are no links.
        threads: how many to use. The default is one for each core.
    """
    if no_model and (path is not None or threshold is not None or links != "predicted" or not terms):
        raise ValueError("no_model needs terms, and takes no path, threshold or links")
    terms_file, pairs = None, []
    if isinstance(terms, (str, os.PathLike)):
        terms_file = terms
    elif isinstance(terms, Mapping):
        for concept, spellings in terms.items():
            pairs += [(concept, term) for term in ([spellings] if isinstance(spellings, str) else spellings)]
    elif terms is not None:
        raise TypeError(f"terms: expected a path, or a dict from each concept to its terms, not {type(terms).__name__}")
    cue_files = paths(cues)
    settings = _Settings(path is not None, no_model, (), tuple(pairs), (), date_order, threshold, links)
    native = settings.open(path, terms_file, cue_files, _threads.count(threads))
    settings = settings._replace(terms_file=_contents([terms_file] if terms_file else []), cues=_contents(cue_files))
    return _assemble(native, settings, threads)


def _assemble(native: _native.Extractor, settings: _Settings, threads: int | None) -> Model:
    model = Model.__new__(Model)
    model._engine, model._settings, model._threads = native, settings, threads
    return model


def _contents(files: Iterable[StrPath]) -> _Files:
    return tuple((path.name, path.read_bytes()) for path in map(Path, files))


# `multiprocessing` and Spark send the model again with each task, and a worker should load it only once.
@functools.lru_cache(maxsize=4)
def _restore(files: _Files, settings: _Settings, threads: int | None) -> Model:
    with tempfile.TemporaryDirectory() as folder:
        for name, contents in files:
            Path(folder, name).write_bytes(contents)
        rules: list[StrPath] = []
        for number, (name, contents) in enumerate(settings.cues + settings.terms_file):
            rules.append(Path(folder, f"{number}-{name}"))
            Path(rules[-1]).write_bytes(contents)
        terms_file = rules.pop() if settings.terms_file else None
        native = settings.open(folder if settings.has_folder else None, terms_file, rules, 1)
    return _assemble(native, settings, threads)
