"""Documents from and to files."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from typing import Union

from . import _native
from ._document import Annotated, Document, decode, encode

StrPath = Union[str, "os.PathLike[str]"]
# A file or a folder, or documents in memory.
Corpus = Union[StrPath, Annotated, Iterable[Annotated]]


class Reader(Iterator[Document]):
    """Unlike a generator, it can go on after an error."""

    def __init__(self, native: _native.Reader, path: StrPath) -> None:
        warn(native.warnings)
        self.native, self.path = native, path

    def __next__(self) -> Document:
        while (found := self.native.read()) is not None:
            warn(found[1])
            if found[0] is not None:
                return decode(found[0])
        raise StopIteration


def read(
    path: StrPath,
    *,
    format: str | None = None,
    encoding: str | None = None,
    text_dir: StrPath | None = None,
    xml_name_regex: str | None = None,
    offsets: str | None = None,
    text_column: str | None = None,
    id_column: str | None = None,
    date_column: str | None = None,
    patient_column: str | None = None,
    where: Mapping[str, str] | None = None,
    date_order: str | None = None,
    allow_missing_text: bool = False,
    quoting: str | None = None,
    patient_from_folder: bool = False,
) -> Iterator[Document]:
    """The documents in a file or a folder of any format, one at a time. The keywords are the command line's flags.

    A broken annotation is left out, with a warning.
    """
    files = (path, format, encoding, text_dir, xml_name_regex, offsets)
    rows = (text_column, id_column, date_column, patient_column, list((where or {}).items()), date_order)
    return Reader(_native.Reader(*(files + rows), allow_missing_text, quoting, patient_from_folder, False), path)


def write(
    documents: Corpus, path: StrPath, *, format: str | None = None, force: bool = False, annotator: str = "gold"
) -> None:
    """Writes a `jsonl` file, or a folder of `anafora`, `brat` or `xmi`. It appears only when it is whole."""
    if format is None and not os.fspath(path).lower().endswith((".jsonl", ".jsonl.gz")):
        raise ValueError(f"{os.fspath(path)}: end the name in .jsonl, or give format= anafora, brat, xmi or jsonl")
    source = documents.path if isinstance(documents, Reader) else documents
    inputs = [source] if isinstance(source, (str, os.PathLike)) else []
    warn(_native.write(lines(documents), path, format or "jsonl", force, annotator, inputs))


def lines(corpus: Corpus, *, to_score: bool = False) -> Iterator[bytes]:
    documents: Iterable[Annotated]
    if isinstance(corpus, (str, os.PathLike)):
        defaults = (None, None, None, None, None, None, None, None, None)
        documents = Reader(_native.Reader(corpus, *defaults, (), None, to_score, None, False, to_score), corpus)
    else:
        documents = [corpus] if isinstance(corpus, (Document, Mapping)) else corpus
    return (encode(document, f"note-{number}") for number, document in enumerate(documents, 1))


def paths(given: StrPath | Iterable[StrPath]) -> list[StrPath]:
    return [given] if isinstance(given, (str, os.PathLike)) else list(given)


def warn(messages: Iterable[str]) -> None:
    """Warns on behalf of the caller's caller."""
    for message in messages:
        warnings.warn(message, stacklevel=3)
