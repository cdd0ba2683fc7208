from collections.abc import Callable, Iterable, Sequence
from typing import final

from _typeshed import StrPath

from ._scores import Score

__all__ = [
    "VERSION",
    "Extractor",
    "Reader",
    "Stream",
    "closure",
    "evaluate",
    "events",
    "main",
    "start_tensor_pool",
    "timeline",
    "train",
    "write",
]

VERSION: str

@final
class Extractor:
    def __new__(
        cls,
        folder: StrPath | None,
        no_model: bool,
        terms_file: StrPath | None,
        terms: Sequence[tuple[str, str]],
        cues: Sequence[StrPath],
        date_order: str | None,
        threshold: float | None,
        links: str,
        threads: int | None,
    ) -> Extractor: ...
    @property
    def finds_events(self) -> bool: ...
    def extract(self, line: bytes, threads: int | None) -> bytes: ...
    def predict(self, line: bytes, threads: int | None) -> bytes: ...
    def stream(self, threads: int | None) -> Stream: ...
    def save(self, folder: StrPath) -> None: ...

@final
class Stream:
    @property
    def threads(self) -> int: ...
    def push(self, line: bytes) -> None: ...
    def pop(self) -> bytes: ...

@final
class Reader:
    def __new__(
        cls,
        path: StrPath,
        format: str | None,
        encoding: str | None,
        text_dir: StrPath | None,
        xml_name_regex: str | None,
        offsets: str | None,
        text_column: str | None,
        id_column: str | None,
        date_column: str | None,
        patient_column: str | None,
        conditions: Sequence[tuple[str, str]],
        date_order: str | None,
        allow_missing_text: bool,
    ) -> Reader: ...
    @property
    def warnings(self) -> list[str]: ...
    def read(self) -> tuple[bytes, list[str]] | None: ...

def closure(line: bytes) -> bytes: ...
def evaluate(
    reference: Sequence[bytes],
    predicted: Sequence[bytes],
    include: Sequence[str],
    exclude: Sequence[str],
    temporal_closure: bool,
    overlap: bool,
) -> tuple[dict[str, Score], list[str]]: ...
def events(line: bytes, complete: bool) -> bytes: ...
def main(arguments: Sequence[str]) -> int: ...
def start_tensor_pool() -> None: ...
def timeline(line: bytes) -> str: ...
def train(
    documents: Sequence[bytes],
    output: StrPath,
    recipe: StrPath | None,
    settings: Sequence[str],
    seed: int | None,
    dev: Sequence[bytes],
    unlabeled: Sequence[StrPath],
    teachers: Sequence[StrPath],
    force: bool,
    threads: int | None,
    report: Callable[[str], object],
) -> list[str]: ...
def write(lines: Iterable[bytes], path: StrPath, format: str, force: bool, annotator: str) -> list[str]: ...
