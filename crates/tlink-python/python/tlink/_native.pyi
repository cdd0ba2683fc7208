from collections.abc import Callable, Iterable, Sequence
from typing import final

from _typeshed import StrPath

from ._scores import Score

__all__ = [
    "VERSION",
    "Episodes",
    "Extractor",
    "Reader",
    "Stream",
    "closure",
    "evaluate",
    "events",
    "main",
    "read_rules",
    "read_terms",
    "real_dates",
    "start_tensor_pool",
    "timeline",
    "train",
    "write",
]

VERSION: str

@final
class Episodes:
    def __new__(cls, of_terms: bool) -> Episodes: ...
    def add(self, rows: bytes) -> None: ...
    def first_dates(self) -> bytes: ...
    def episodes(self) -> bytes: ...

@final
class Extractor:
    def __new__(
        cls,
        folder: StrPath | None,
        no_model: bool,
        terms_file: tuple[str, str] | None,
        terms: Sequence[tuple[str, str]],
        cues: Sequence[tuple[str, str]],
        date_order: str | None,
        threshold: float | None,
        min_score: float | None,
        links: str,
        threads: int | None,
    ) -> Extractor: ...
    @property
    def finds_events(self) -> bool: ...
    @property
    def has_terms(self) -> bool: ...
    def extract(self, line: bytes, threads: int | None, for_episodes: bool) -> bytes: ...
    def predict(self, line: bytes, threads: int | None) -> bytes: ...
    def stream(self, threads: int | None, for_episodes: bool) -> Stream: ...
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
        quoting: str | None,
        patient_from_folder: bool,
        annotated_only: bool,
    ) -> Reader: ...
    @property
    def warnings(self) -> list[str]: ...
    def is_broken(self) -> bool: ...
    def read(self) -> tuple[bytes | None, list[str]] | None: ...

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
def read_rules(path: StrPath) -> str: ...
def read_terms(path: StrPath, domains: Sequence[str], under: Sequence[str]) -> str: ...
def real_dates(table: str, rows: bytes) -> bytes: ...
def start_tensor_pool() -> None: ...
def timeline(line: bytes) -> str: ...
def train(
    corpora: Sequence[StrPath | Sequence[bytes]],
    output: StrPath,
    recipe: StrPath | None,
    settings: Sequence[str],
    seed: int | None,
    dev: StrPath | Sequence[bytes] | None,
    unlabeled: Sequence[StrPath],
    teachers: Sequence[StrPath],
    force: bool,
    threads: int | None,
    report: Callable[[str], object],
) -> list[str]: ...
def write(
    lines: Iterable[bytes], path: StrPath, format: str, force: bool, annotator: str, inputs: Sequence[StrPath]
) -> list[str]: ...
