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
# A file's name and text.
_Rules = tuple[str, str]


class _Settings(NamedTuple):
    """All but the model's own files. It holds contents and not paths, so that it means the same on any machine."""

    has_folder: bool
    no_model: bool
    terms_file: _Rules | None
    terms: tuple[tuple[str, str], ...]
    cues: tuple[_Rules, ...]
    date_order: str | None
    threshold: float | None
    min_score: float | None
    links: str

    def open(self, folder: StrPath | None, threads: int | None) -> _native.Extractor:
        return _native.Extractor(folder, *self[1:], threads)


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
        return decode(self._extractor().extract(line, self._threads, for_episodes=False))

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
        stream = self._extractor().stream(self._threads, for_episodes=False)
        return (decode(line) for line in _notes.extract(stream, rows, named, skip_bad))

    def predict(self, document: Annotated) -> Document:
        """A copy of the document with the model's links between its entities, in place of any with its labels."""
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
            return tuple((path.name, path.read_bytes()) for path in sorted(Path(folder).iterdir()))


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
    min_score: float | None = None,
    domain: str | Iterable[str] = (),
    under: str | int | Iterable[str | int] = (),
) -> Model:
    """The model in a folder, or else the ready-made English one.

    Args:
        terms: a CSV of `concept,term`, or a dict from each concept to its terms. Each mention is an event.
            Or a vocabulary: OMOP's `CONCEPT.csv`, RxNorm's `RXNCONSO.RRF`, an OBO file, or its folder.
        cues: files of cue rules and section headings, to add to the built-in ones.
        date_order: `"dmy"` reads 3/5/24 in a note's text as 3 May. By default the note shows it, or it is month first.
        threshold: the score from which a link is given, in place of the model's.
        links: `"predicted"`, `"minimal"` (the fewest that say the same) or `"closure"` (all that follow).
        no_model: work by rules alone. The events are the mentions of `terms`, and there are no links.
        threads: how many to use. The default is one for each core.
        min_score: the score from which an event is given a date. A higher one trades recall for precision.
        domain: only the vocabulary's concepts in these OMOP domains or OBO namespaces.
        under: only these concepts of the vocabulary and their descendants, each as `"SNOMED:38341003"` or as its id.
    """
    if no_model and (path is not None or threshold is not None or links != "predicted" or not terms):
        raise ValueError("no_model needs terms, and takes no path, threshold or links")
    terms_file, pairs, domains, roots = None, [], _names(domain), _names(under)
    if isinstance(terms, (str, os.PathLike)):
        terms_file = os.fspath(terms), _native.read_terms(terms, domains, roots)
    elif domains or roots:
        raise ValueError("domain and under narrow a vocabulary, so terms must be its path")
    elif isinstance(terms, Mapping):
        for concept, spellings in terms.items():
            pairs += [(concept, term) for term in ([spellings] if isinstance(spellings, str) else spellings)]
    elif terms is not None:
        raise TypeError(f"terms: expected a path, or a dict from each concept to its terms, not {type(terms).__name__}")
    rules = tuple(map(_rules, paths(cues)))
    settings = _Settings(
        path is not None, no_model, terms_file, tuple(pairs), rules, date_order, threshold, min_score, links
    )
    return _assemble(settings.open(path, _threads.count(threads)), settings, threads)


def given_or_default(model: Model | None) -> Model:
    if not (model is None or isinstance(model, Model)):
        raise TypeError(f"model: expected what tlink.load returns, not {type(model).__name__}")
    return load() if model is None else model


def _assemble(native: _native.Extractor, settings: _Settings, threads: int | None) -> Model:
    model = Model.__new__(Model)
    model._engine, model._settings, model._threads = native, settings, threads
    return model


def _names(given: str | int | Iterable[str | int]) -> list[str]:
    return [str(given)] if isinstance(given, str) or not isinstance(given, Iterable) else list(map(str, given))


def _rules(path: StrPath) -> _Rules:
    return os.fspath(path), _native.read_rules(path)


# `multiprocessing` and Spark send the model again with each task, and a worker should load it only once.
@functools.lru_cache(maxsize=4)
def _restore(files: _Files, settings: _Settings, threads: int | None) -> Model:
    with tempfile.TemporaryDirectory() as folder:
        for name, contents in files:
            Path(folder, name).write_bytes(contents)
        native = settings.open(folder if settings.has_folder else None, 1)
    return _assemble(native, settings, threads)
