"""Documents, with the fields that JSON Lines has, and the lines as which they cross to the extension."""

from __future__ import annotations

import html
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Union

from . import _cells, _native

_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass
class Entity:
    """A stretch of text, such as an EVENT or a TIMEX3. `document.text[begin:end]` gives each of its spans.

    A property that is repeated has a list of values.
    """

    id: str
    type: str
    spans: list[tuple[int, int]]
    text: str = field(default="", repr=False)
    properties: dict[str, Any] = field(default_factory=dict, repr=False)
    arguments: dict[str, Any] = field(default_factory=dict, repr=False)
    trigger: str | None = field(default=None, repr=False)
    category: str | None = field(default=None, repr=False)
    anchors: list[dict[str, Any]] | None = field(default=None, repr=False)
    context: dict[str, Any] | None = field(default=None, repr=False)
    dates: dict[str, Any] = field(default_factory=dict, repr=False)


@dataclass
class Relation:
    """A link, such as a TLINK, between the entities whose ids are `source` and `target`."""

    id: str
    type: str
    label: str
    source: str
    target: str
    score: float | None = None
    properties: dict[str, Any] = field(default_factory=dict, repr=False)
    set: str | None = field(default=None, repr=False)
    category: str | None = field(default=None, repr=False)


@dataclass(repr=False)
class Document:
    """A note and its annotations. In Jupyter it draws its timeline, which holds the note."""

    text: str
    id: str = ""
    date: str | None = None
    patient: str | None = None
    entities: list[Entity] = field(default_factory=list)
    relations: list[Relation] = field(default_factory=list)
    groups: list[dict[str, Any]] = field(default_factory=list)
    ignored: list[tuple[int, int]] = field(default_factory=list)
    date_order: str | None = field(default=None, compare=False)

    def to_dict(self) -> dict[str, Any]:
        """The document as a line of JSON Lines has it."""
        fields: dict[str, Any] = json.loads(encode(self))
        return fields

    def __repr__(self) -> str:
        return f"<tlink.Document {self.id!r}: {len(self.entities)} entities, {len(self.relations)} relations>"

    def _repr_html_(self) -> str:
        # With no `allow-same-origin`, the page cannot reach the notebook.
        return (
            '<iframe title="Timeline" sandbox="allow-scripts" style="width:100%;height:36rem;border:0" '
            f'srcdoc="{html.escape(_native.timeline(encode(self)))}"></iframe>'
        )


Annotated = Union[Document, Mapping[str, Any]]


def closure(document: Annotated) -> Document:
    """A copy with the links that follow from the document's temporal links, in the labels that it uses.

    A pair that has no link gets at most one. Raises ValueError if the links contradict each other.
    """
    return decode(_native.closure(encode(document)))


def encode(document: Annotated, default_id: str = "note") -> bytes:
    fields = vars(document) if isinstance(document, Document) else document
    if not isinstance(fields, Mapping):
        raise TypeError(f"expected a tlink.Document or a dict, not {type(document).__name__}")
    line = {
        "id": _cells.name(fields.get("id"), "id") or default_id,
        "text": _cells.text(fields.get("text")),
        "date": _cells.day(fields.get("date")),
        "date_order": fields.get("date_order"),
        "patient": _cells.name(fields.get("patient"), "patient"),
        **{key: fields.get(key, []) for key in ("entities", "relations", "groups", "ignored")},
    }
    written = json.dumps(
        _without_empty(line, "entities", "relations", "text"), ensure_ascii=False, allow_nan=False, default=_plain
    )
    try:
        return written.encode()
    except UnicodeEncodeError:
        # One code point takes the place of one, so offsets hold for the text as it was given.
        return _SURROGATE.sub("\ufffd", written).encode()


def decode(line: bytes) -> Document:
    fields = json.loads(line)
    for entity in fields["entities"]:
        entity["spans"] = [tuple(span) for span in entity["spans"]]
    fields["entities"] = [Entity(**entity) for entity in fields["entities"]]
    fields["relations"] = [Relation(**relation) for relation in fields["relations"]]
    fields["ignored"] = [tuple(span) for span in fields.get("ignored", [])]
    return Document(**fields)


def _plain(value: Any) -> object:
    if isinstance(value, Entity):
        # An empty list of anchors says that the event has no date, and none at all that nobody has looked.
        return _without_empty(vars(value), "spans", "properties", *(["anchors"] if value.anchors == [] else []))
    if isinstance(value, Relation):
        return _without_empty(vars(value))
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays
        return value.tolist()
    raise TypeError(f"an annotation cannot hold a {type(value).__name__}")


def _without_empty(fields: Mapping[str, object], *always: str) -> dict[str, object]:
    return {
        key: value
        for key, value in fields.items()
        if key in always or not (value is None or (isinstance(value, (list, dict)) and not value))
    }
