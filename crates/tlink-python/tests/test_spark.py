"""Real PySpark, with two executor processes."""

import datetime
import os
import sys
from pathlib import Path

import pytest

import tlink

pytest.importorskip("pyspark", reason="needs pyspark")
pyarrow = pytest.importorskip("pyarrow", reason="needs pyarrow")
parquet = pytest.importorskip("pyarrow.parquet")
extract = pytest.importorskip("tlink.spark").extract

SECRET = "Quillfeather"
FILES = 6
# More than one part of a batch in the first file, and every kind of bad row in the last.
GOOD = [
    {
        "id": number,
        "text": f"🩺 She had biopsy during laparotomy. No pyrexia since {number % 9 + 2} days ago.",
        "date": date,
    }
    for number, date in enumerate(["2024-05-10", None, "2023-01-31 08:00:00"] * 100)
] + [{"id": 300, "text": "", "date": None}]
BAD = {
    -1: (None, None, "the text is missing"),
    -2: (SECRET.encode() + b"\xff", None, "the text is not UTF-8"),
    -3: (b"Fever.", SECRET, "the date is not a day"),
    -4: (f"{SECRET} ".encode() * 200_000, None, "longer than the limit"),
}


def fields(record, row):
    """What a document's record has for the fields that Spark's row has."""
    return {name: record.get(name) for name in row}


def assert_equal(row, note):
    assert (row["date"], row["patient"], row["error"]) == (note.date, note.patient, None)
    expected = {**note.to_dict(), "events": tlink.event_rows(note)}
    for column in ["entities", "relations", "events"]:
        assert len(row[column]) == len(expected[column])
        assert row[column] == list(map(fields, expected[column], row[column]))
    for ours, theirs in zip(row["events"], expected["events"]):
        assert {*ours, "note", "note_date", "patient"} == set(theirs)


@pytest.fixture(scope="module")
def job(spark, linker, tmp_path_factory):
    """The rows of one job from Parquet to Parquet, and how it changed each Python worker."""
    folder = tmp_path_factory.mktemp("job")
    (folder / "in").mkdir()
    rows = [(row["id"], row["text"].encode(), row["date"]) for row in GOOD] + [
        (id, *bad[:2]) for id, bad in BAD.items()
    ]
    edges = [0, 260, 270, 280, 290, 295, None]
    for number in range(FILES):
        ids, texts, dates = zip(*rows[edges[number] : edges[number + 1]])
        texts = pyarrow.array(texts, pyarrow.binary()).view(pyarrow.string())
        table = pyarrow.table({"note_id": ids, "note.text": texts, "note_date": dates})
        parquet.write_table(table, folder / "in" / f"{number}.parquet")

    def probe(batches):
        loads = tlink._model._restore.cache_info()
        threads = [file.read_text() for file in Path("/proc/self/task").glob("*/comm")].count("tlink\n")
        worker = {"pid": os.getpid(), "executor": Path.cwd().name, "loads": loads.misses, "threads": threads}
        yield from (pyarrow.RecordBatch.from_pylist([{**worker, "tasks": loads.misses + loads.hits}]) for _ in batches)

    def workers():
        schema = "pid long, executor string, loads long, threads long, tasks long"
        return {row.pid: row for row in spark.range(8, numPartitions=8).mapInArrow(probe, schema).collect()}

    # A task for each file.
    spark.conf.set("spark.sql.files.openCostInBytes", 1 << 30)
    notes = spark.read.parquet(str(folder / "in"))
    before = workers()
    results = extract(notes, text="note.text", id="note_id", date="note_date", model=linker)
    results.write.parquet(str(folder / "out"))
    rows = parquet.read_table(folder / "out").to_pylist()
    for entity in (entity for row in rows for entity in row["entities"] or []):
        entity["properties"] = dict(entity["properties"])
    return {"rows": rows, "schema": results.schema, "before": before, "after": workers()}


def test_results_equal_one_machines(job, linker):
    rows = sorted((row for row in job["rows"] if row["id"] >= 0), key=lambda row: row["id"])
    assert [row["id"] for row in rows] == [row["id"] for row in GOOD]
    assert rows[0]["relations"] and rows[0]["events"]
    for row, note in zip(rows, linker.extract_many(GOOD)):
        assert_equal(row, note)


def test_a_bad_row_is_an_error_value(job):
    rows = [row for row in job["rows"] if row["id"] < 0]
    assert sorted(row["id"] for row in rows) == sorted(BAD)
    for row in rows:
        assert BAD[row["id"]][2] in row["error"] and SECRET not in row["error"]
        assert (row["entities"], row["relations"], row["events"]) == (None, None, None)


def test_each_worker_loads_the_model_once(job):
    pairs = [(job["before"][pid], after) for pid, after in job["after"].items()]
    assert sorted(after.executor for _, after in pairs) == ["0", "1"]
    assert [after.loads - before.loads for before, after in pairs] == [1, 1]
    assert sum(after.tasks - before.tasks for before, after in pairs) == FILES


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_a_task_has_one_thread(job):
    assert [worker.threads for worker in job["after"].values()] == [1, 1]


def test_the_schema_is_as_promised(job):
    lines = [f"{field.name} {field.dataType.simpleString()}".replace(",", ", ") for field in job["schema"]]
    assert lines == Path(__file__).with_name("spark-schema.txt").read_text().splitlines()


def test_the_ready_made_model_is_the_default_and_a_timestamp_has_the_sessions_day(spark):
    text = Path("data/examples/note.txt").read_text()
    written = datetime.datetime(2024, 5, 9, 20, tzinfo=datetime.timezone.utc)
    table = pyarrow.table({"id": pyarrow.nulls(1, pyarrow.string()), "text": [text], "date": [written], "patient": [7]})
    parquet.write_table(table, "note.parquet")
    (row,) = extract(spark.read.parquet(os.path.abspath("note.parquet"))).collect()
    assert row.id is None
    assert_equal(row.asDict(recursive=True), tlink.load().extract(text, date="2024-05-10", patient=7))


def test_mistakes_are_found_before_the_job_starts(spark, linker_folder):
    notes = spark.range(1).selectExpr("id", "'Fever.' as body")
    with pytest.raises(ValueError, match="text= must name one of the columns: id, body"):
        extract(notes)
    with pytest.raises(ValueError, match="only links"):
        extract(notes, text="body", model=tlink.load(linker_folder))
    with pytest.raises(TypeError, match="tlink.load"):
        extract(notes, text="body", model=linker_folder)
    with pytest.raises(TypeError, match="Spark DataFrame"):
        extract(["Fever."])
