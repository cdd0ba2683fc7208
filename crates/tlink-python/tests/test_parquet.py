"""Parquet both ways, against pyarrow."""

import csv
import datetime
import decimal
import io
import json
import struct
from pathlib import Path

import pytest

import tlink

pyarrow = pytest.importorskip("pyarrow", reason="needs pyarrow")
parquet = pytest.importorskip("pyarrow.parquet", reason="needs pyarrow")

RULES = "--no-model --terms data/examples/terms.csv"
DAY = datetime.date(2024, 5, 13)
# Half past ten in the evening in New York.
INSTANT = datetime.datetime(2024, 5, 14, 2, 30, tzinfo=datetime.timezone.utc)
CLOCK = datetime.datetime.combine(DAY, datetime.time(22, 30))
TABLES = [
    ("extract", "csv", "event_rows"),
    ("timeline", "csv", "first_dates"),
    ("timeline", "episodes", "episodes"),
]


@pytest.fixture
def notes():
    """The examples, with dates as dates."""
    with open("data/examples/notes.csv", encoding="utf-8", newline="") as file:
        rows = [{**row, "note_date": datetime.date.fromisoformat(row["note_date"])} for row in csv.DictReader(file)]
    return pyarrow.Table.from_pylist(rows)


def read_back(columns, **options):
    parquet.write_table(pyarrow.table({"text": ["One."], **columns}), "n.parquet", **options)
    (note,) = tlink.read("n.parquet")
    return note


@pytest.mark.parametrize("codec", ["none", "snappy", "zstd", "gzip", "lz4"])
@pytest.mark.parametrize("pages", ["1.0", "2.0"])
def test_a_file_gives_what_its_csv_gives(notes, codec, pages):
    parquet.write_table(notes, "n.parquet", compression=codec, data_page_version=pages, row_group_size=4)
    assert list(tlink.read("n.parquet")) == list(tlink.read("data/examples/notes.csv"))


@pytest.mark.parametrize(
    ("value", "kind", "expected"),
    [
        (2**63 - 1, pyarrow.int64(), "9223372036854775807"),
        (2**64 - 1, pyarrow.uint64(), "18446744073709551615"),
        (-7, pyarrow.int16(), "-7"),
        (10042.0, pyarrow.float64(), "10042"),
        (123456792.0, pyarrow.float32(), "123456792"),
        (float("nan"), pyarrow.float64(), None),
        (None, pyarrow.null(), None),
        (decimal.Decimal(10040), pyarrow.decimal128(38, 10), "10040"),
        (decimal.Decimal("-0.50"), pyarrow.decimal256(76, 38), "-0.5"),
        ("007", pyarrow.large_string(), "007"),
        ("007", pyarrow.dictionary(pyarrow.int8(), pyarrow.string()), "007"),
    ],
)
def test_an_id_of_any_type(value, kind, expected):
    assert read_back({"person_id": pyarrow.array([value], kind)}).patient == expected


@pytest.mark.parametrize("int96", [False, True])
@pytest.mark.parametrize(
    ("value", "kind"),
    [
        (DAY, pyarrow.date32()),
        (DAY, pyarrow.date64()),
        (CLOCK, pyarrow.timestamp("s")),
        (CLOCK, pyarrow.timestamp("ns")),
        (INSTANT, pyarrow.timestamp("us", "America/New_York")),
        (INSTANT, pyarrow.timestamp("ms", "-04:00")),
        ("13/05/2024", pyarrow.string()),
    ],
)
def test_a_date_of_any_type_is_read_on_its_own_clock(value, kind, int96):
    note = read_back({"note_date": pyarrow.array([value], kind)}, use_deprecated_int96_timestamps=int96)
    assert note.date == "2024-05-13"


@pytest.mark.parametrize(("zone", "day"), [("EST5", "2024-05-13"), ("UTC0", "2024-05-14")])
def test_an_instant_with_no_zone_is_read_on_the_machines_clock(command, environment, monkeypatch, zone, day):
    table = pyarrow.table({"text": ["One."], "date": [INSTANT]})
    parquet.write_table(table, "n.parquet", use_deprecated_int96_timestamps=True, store_schema=False)
    monkeypatch.setitem(environment, "TZ", zone)
    assert json.loads(command("convert n.parquet --to jsonl -o -"))["date"] == day


@pytest.mark.parametrize(("value", "zone"), [(INSTANT, "America/New_York"), (CLOCK, None)])
def test_a_timestamp_in_a_struct_keeps_its_zone(command, value, zone):
    inner = pyarrow.struct([("ward", pyarrow.string()), ("signed", pyarrow.timestamp("us", zone))])
    meta = pyarrow.array([{"own": {"ward": "a", "signed": value}}], pyarrow.struct([("own", inner)]))
    parquet.write_table(pyarrow.table({"text": ["One."], "meta": meta}), "n.parquet")
    line = json.loads(command("convert n.parquet --date-column meta.own.signed --to jsonl -o -"))
    assert line["date"] == "2024-05-13"


def test_nested_columns_and_bytes(command):
    note = {"body": "Café.".encode("latin1"), "tags": ["a", "b"]}
    parquet.write_table(pyarrow.table({"vector": [[1.0], []], "note": [None, note], "id": [1, 2]}), "n.parquet")
    line = json.loads(command("convert n.parquet --text-column note.body --encoding latin1 --to jsonl -o -"))
    assert (line["id"], line["text"]) == ("2", "Café.")


def test_a_partitioned_folder(command, notes):
    parquet.write_to_dataset(notes, "notes", partition_cols=["patient_id", "note_date"])
    Path("notes/_SUCCESS").touch()
    assert command(f"timeline notes {RULES}") == command(f"timeline data/examples/notes.csv {RULES}")


def test_a_folder_that_spark_wrote(spark, command):
    notes = spark.read.csv(str(Path("data/examples/notes.csv").resolve()), header=True, multiLine=True, escape='"')
    typed = notes.withColumn("note_date", notes["note_date"].cast("date"))
    typed.repartition(2).write.partitionBy("patient_id").parquet(str(Path("notes").resolve()))
    assert command(f"timeline notes {RULES}") == command(f"timeline data/examples/notes.csv {RULES}")


def test_a_file_that_cannot_be_read_says_why(notes):
    parquet.write_table(notes, "brotli.parquet", compression="brotli")
    with pytest.raises(ValueError, match="snappy, zstd"):
        list(tlink.read("brotli.parquet"))
    parquet.write_table(notes, "n.parquet")
    whole = Path("n.parquet").read_bytes()
    (footer,) = struct.unpack("<I", whole[-8:-4])
    Path("n.parquet").write_bytes(whole[:4] + bytes(len(whole) - footer - 12) + whole[-footer - 8 :])
    with pytest.raises(ValueError, match="damaged"):
        list(tlink.read("n.parquet"))


@pytest.mark.parametrize(("name", "to", "function"), TABLES)
def test_pyarrow_reads_the_rows_of_the_csv_and_of_python(command, name, to, function):
    line = f"{name} data/examples/notes.csv {RULES}"
    command(f"{line} -o out.parquet {'--to episodes' if to == 'episodes' else ''}")
    table, plain = parquet.read_table("out.parquet"), list(csv.DictReader(io.StringIO(command(f"{line} --to {to}"))))
    rows = table.to_pylist()
    assert len(rows) == len(plain) > 5 and table.column_names[: len(plain[0])] == list(plain[0])
    for row, cells in zip(rows, plain):
        for column, cell in cells.items():
            written = "" if row[column] is None else str(row[column])
            if isinstance(row[column], datetime.date):
                assert cell and written.startswith(cell)
            else:
                assert written.lower() == cell.lower()

    ranges = [column.removesuffix("_precision") for column in table.column_names if column.endswith("_precision")]
    assert {table.schema.field(f"{own}_{side}").type for own in ranges for side in ["earliest", "latest"]} == {
        pyarrow.date32()
    }
    pairs = [[row[f"{ranges[0]}_{part}"] for part in ["earliest", "latest", "precision"]] for row in rows]
    assert [datetime.date(2024, 3, 1), datetime.date(2024, 3, 31), "month"] in pairs

    model = tlink.load(terms="data/examples/terms.csv", no_model=True)
    extracted = list(model.extract_many(tlink.read("data/examples/notes.csv")))
    options = {} if name == "extract" else {"model": model}
    assert getattr(tlink, function)(extracted, real_dates=True, **options) == rows


def test_events_that_pyarrow_has_rewritten_give_the_same_episodes(command):
    chart = "data/charts/development/notes.jsonl --no-model --terms data/charts/development/terms.csv"
    command(f"extract {chart} -o events.parquet")
    parquet.write_to_dataset(parquet.read_table("events.parquet"), "events", partition_cols=["patient"])
    assert command("timeline events --no-model --to episodes") == command(f"timeline {chart} --to episodes")


def test_spark_gives_the_same_dates(spark, command, notes):
    import tlink.spark

    parquet.write_table(notes, "notes.parquet")
    frame = spark.read.parquet(str(Path("notes.parquet").resolve()))
    model = tlink.load(terms="data/examples/terms.csv", no_model=True)
    options = {"id": "note_id", "date": "note_date", "patient": "patient_id", "model": model, "real_dates": True}
    command(f"timeline notes.parquet {RULES} --to episodes -o episodes.parquet")
    rows = [row.asDict() for row in tlink.spark.episodes(frame, **options).collect()]
    assert sorted(rows, key=str) == sorted(parquet.read_table("episodes.parquet").to_pylist(), key=str)
    events = tlink.spark.extract(frame, **options).selectExpr("inline(events)")
    assert datetime.date(2024, 3, 31) in [row["start_latest"] for row in events.collect()]
