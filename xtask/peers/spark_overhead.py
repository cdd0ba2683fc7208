"""Times `tlink.spark.extract` against `tlink extract` on the same notes and cores, and projects the cost of an archive.

It needs the package with its extra `spark`, and Java. Spark also dates each event, which the command's JSON Lines does not.
"""

import argparse
import itertools
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pyarrow
from pyarrow import parquet
from pyspark.sql import SparkSession

import tlink
import tlink.spark

ARCHIVE = 100_000_000
SAMPLE = Path(__file__).resolve().parents[2] / "data" / "sample"
FILES_A_CORE = 4

Note = dict[str, str]


def make_notes(source: Path, count: int) -> list[Note]:
    texts = itertools.islice(itertools.cycle(note.text for note in tlink.read(source)), count)
    return [{"id": f"n{number}", "text": text, "date": "2024-05-10"} for number, text in enumerate(texts)]


def time_command(notes: list[Note], cores: int, folder: Path) -> tuple[float, tuple[int, ...]]:
    """The seconds from JSON Lines to JSON Lines, and the numbers of notes, entities and links."""
    given, found = folder / "notes.jsonl", folder / "results.jsonl"
    tlink.write(notes, given)
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "tlink", "extract", given, "-o", found, f"--threads={cores}", "-q"], check=True
    )
    seconds = time.perf_counter() - start
    counts = [(1, len(note.entities), len(note.relations)) for note in tlink.read(found)]
    return seconds, tuple(map(sum, zip(*counts, strict=True)))


def time_spark(notes: list[Note], cores: int, folder: Path) -> tuple[float, float, tuple[int, ...]]:
    """The seconds to start and warm each worker, those from Parquet to Parquet, and the same numbers."""
    for name, rows, files in [("warm", notes[:cores], cores), ("notes", notes, FILES_A_CORE * cores)]:
        (folder / name).mkdir()
        for number in range(min(files, len(rows))):
            parquet.write_table(pyarrow.Table.from_pylist(rows[number::files]), folder / name / f"{number}.parquet")
    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    clock = [time.perf_counter()]
    with SparkSession.builder.master(f"local[{cores}]").config("spark.ui.enabled", "false").getOrCreate() as spark:
        for name in ["warm", "notes"]:
            tlink.spark.extract(spark.read.parquet(str(folder / name))).write.parquet(str(folder / f"{name}-results"))
            clock.append(time.perf_counter())
        results = spark.read.parquet(str(folder / "notes-results")).where("error is null")
        (counts,) = results.selectExpr("count(*)", "sum(size(entities))", "sum(size(relations))").collect()
    return clock[1] - clock[0], clock[2] - clock[1], tuple(counts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, default=20_000, help="how many (default: %(default)s)")
    parser.add_argument("--cores", type=int, default=os.cpu_count(), help="for each side (default: all)")
    parser.add_argument("--source", type=Path, default=SAMPLE, help="notes to repeat (default: the sample corpus)")
    arguments = parser.parse_args()
    notes, cores = make_notes(arguments.source, arguments.notes), arguments.cores
    if not notes or cores < 1:
        parser.error("there must be at least one note and one core")
    with tempfile.TemporaryDirectory() as folder:
        plain, expected = time_command(notes, cores, Path(folder))
        start, spark, counts = time_spark(notes, cores, Path(folder))
    if counts != expected:
        sys.exit(f"the notes, entities and links differ: Spark has {counts}, and the command {expected}")

    characters = sum(len(note["text"]) for note in notes) / len(notes)
    print(f"{len(notes):,} notes of {characters:,.0f} characters on average, on {cores} cores")
    print(f"both give {counts[1]:,} entities and {counts[2]:,} links")
    for name, seconds in [("tlink extract", plain), ("Spark", spark)]:
        hours = seconds * cores / len(notes) * ARCHIVE / 3600
        print(
            f"{name}: {seconds:.1f} s, {len(notes) / seconds:,.1f} notes a second; {ARCHIVE:,} would take {hours:,.0f} core-hours"
        )
    print(f"Spark's overhead: {spark / plain - 1:+.0%}, after {start:.1f} s to start")


if __name__ == "__main__":
    main()
