"""The spaCy component `tlink`. spaCy imports this for every pipeline, so importing it only registers the factory."""

# ruff: noqa: FA100 - spaCy evaluates the annotations to check a config, on Python 3.9 too

import itertools
import json
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any, Optional

import srsly
from spacy import util
from spacy.language import Language
from spacy.tokens import Doc, Span

from . import _model, _native
from ._document import Entity, encode
from ._files import StrPath

Row = dict[str, Any]
# Where a span begins and ends, in code points.
Place = tuple[int, int]

_FILE = "model.msgpack"


class Component:
    """Sets `span._.tlink` to the span's row of the table of events, and lists every event in `doc.spans[name]`."""

    def __init__(
        self, name: str, settings: dict[str, Any], groups: list[str], labels: Optional[list[str]], set_ents: bool
    ) -> None:
        self.name, self._settings = name, settings
        self._groups, self._labels, self._set_ents = groups, labels, set_ents
        self._loaded: Optional[_model.Model] = None
        self._on_error: Callable[..., object] = util.raise_error
        _add_extensions()

    def _load(self) -> _model.Model:
        """Loaded at first use, since a saved pipeline has its own copy of the files that its config names."""
        if self._loaded is None:
            self._loaded = _model.load(**self._settings)
        return self._loaded

    def __call__(self, doc: Doc) -> Doc:
        return self._annotate(doc, _rows(self._load(), *self._note(doc)))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        """The same for many notes, in order and on all the model's threads."""
        model = self._load()
        for batch in util.minibatch(docs, batch_size):
            # These threads only wait on the model's. None is left between batches, when spaCy may fork.
            pool = ThreadPoolExecutor(self._settings["threads"] or os.cpu_count())
            try:
                results = [pool.submit(_rows, model, *self._note(doc)) for doc in batch]
                wait(results)
            finally:
                pool.shutdown(cancel_futures=True)
            for doc, result in zip(batch, results):
                try:
                    rows = result.result()
                except (TypeError, ValueError) as error:
                    self._on_error(self.name, self, [doc], error)
                else:
                    yield self._annotate(doc, rows)

    def _given(self, doc: Doc) -> list[Span]:
        spans = itertools.chain(doc.ents, *(doc.spans.get(group, ()) for group in self._groups))
        return [span for span in spans if span.text.strip() and (self._labels is None or span.label_ in self._labels)]

    def _note(self, doc: Doc) -> tuple[dict[str, Any], list[Place]]:
        note = {"text": doc.text, "date": doc._.note_date, "id": doc._.note_id, "patient": doc._.patient}
        return note, sorted({(span.start_char, span.end_char) for span in self._given(doc)})

    def _annotate(self, doc: Doc, rows: dict[Place, Row]) -> Doc:
        given, events, found = {(span.start_char, span.end_char): span for span in self._given(doc)}, [], []
        for place, row in sorted(rows.items()):
            span = given.get(place)
            if span is None:
                span = doc.char_span(*place, label=(row["kind"] or "event").upper(), alignment_mode="expand")
                # Two events may lie within one of spaCy's tokens, which can hold only one row.
                if span is None or (span.start_char, span.end_char) in given:
                    continue
                given[span.start_char, span.end_char] = span
                found.append(span)
            span._.tlink_json = json.dumps(row)
            events.append(span)
        doc.spans[self.name] = events
        if self._set_ents:
            free = [span for span in found if not any(token.ent_type for token in span)]
            doc.set_ents(util.filter_spans(free), default="unmodified")
        return doc

    def get_error_handler(self) -> Callable[..., object]:
        return self._on_error

    def set_error_handler(self, handler: Callable[..., object]) -> None:
        self._on_error = handler

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """The model with its terms and cues, so that a saved pipeline needs no other file."""
        model = self._load()
        return bytes(srsly.msgpack_dumps({"files": model._files, "settings": model._settings._asdict()}))

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> "Component":
        saved = srsly.msgpack_loads(data, use_list=False)
        self._loaded = _model._restore(saved["files"], _model._Settings(**saved["settings"]), self._settings["threads"])
        return self

    def to_disk(self, path: StrPath, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        Path(path, _FILE).write_bytes(self.to_bytes())

    def from_disk(self, path: StrPath, *, exclude: Iterable[str] = ()) -> "Component":
        return self.from_bytes(Path(path, _FILE).read_bytes())

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_loaded": self._load()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        _add_extensions()


def _add_extensions() -> None:
    """Any that the user or another library has defined stays as it is."""
    for holder, name in [(Doc, "note_date"), (Doc, "note_id"), (Doc, "patient"), (Span, "tlink_json")]:
        if not holder.has_extension(name):
            holder.set_extension(name, default=None)
    if not Span.has_extension("tlink"):
        Span.set_extension("tlink", getter=_row)


def _row(span: Span) -> Optional[Row]:
    """It is stored as text, since medspaCy takes any saved dict with the key `section` for one of its own."""
    row: Optional[Row] = json.loads(span._.tlink_json or "null")
    return row


def _rows(model: _model.Model, note: dict[str, Any], places: list[Place]) -> dict[Place, Row]:
    """The note's events, of which those at `places` take the place of any that they overlap."""
    document = model.extract(**note)
    if places:
        covered = {offset for place in places for offset in range(*place)}
        # `predict` finds no times, and the other events carry the story's dates.
        kept = [own for own in document.entities if own.type != "EVENT"]
        events = {own.spans[0] for own in document.entities if own.type == "EVENT"}
        spans = sorted({*places, *(span for span in events if covered.isdisjoint(range(*span)))})
        kept += [Entity(f"span{number}", "EVENT", [span]) for number, span in enumerate(spans)]
        document.entities, document.relations = sorted(kept, key=lambda own: own.spans), []
        line = model._engine.predict(encode(document), model._threads)
    else:
        line = encode(document)
    return {(row["offset_begin"], row["offset_end"]): row for row in json.loads(_native.events(line, complete=True))}


def create(
    nlp: Language,
    name: str,
    span_groups: list[str],
    labels: Optional[list[str]],
    set_ents: bool,
    model: Optional[str],
    terms: Any,
    domain: Any,
    under: Any,
    cues: Any,
    date_order: Optional[str],
    min_score: Optional[float],
    no_model: bool,
    threads: Optional[int],
) -> Component:
    """The settings from `model` on are those of `tlink.load`."""
    rules = {"terms": terms, "domain": domain, "under": under, "cues": cues, "date_order": date_order}
    settings = {"path": model, "min_score": min_score, "no_model": no_model, "threads": threads, **rules}
    return Component(name, settings, span_groups, labels, set_ents)


Language.factory(
    "tlink",
    func=create,
    assigns=["doc.spans", "span._.tlink"],
    default_config={
        "span_groups": ["medspacy_spans"],
        "labels": None,
        "set_ents": False,
        "model": None,
        "terms": None,
        "domain": [],
        "under": [],
        "cues": [],
        "date_order": None,
        "min_score": None,
        "no_model": False,
        "threads": None,
    },
)
