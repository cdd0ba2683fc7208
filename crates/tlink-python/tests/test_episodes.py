"""First dates and episodes, against the command's."""

import csv
import io

import pytest

import tlink

TABLES = [("first_dates", "csv"), ("episodes", "episodes")]


@pytest.fixture
def chart(root):
    folder = root / "data/charts/development"
    return folder / "notes.jsonl", folder / "terms.csv"


def as_cells(rows):
    def cell(value):
        return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)

    return [{name: cell(value) for name, value in row.items()} for row in rows]


def from_command(command, notes, flags):
    return list(csv.DictReader(io.StringIO(command(f"timeline {notes} {flags}"))))


@pytest.mark.parametrize(("name", "to"), TABLES)
def test_raw_and_extracted_notes_in_any_order_give_the_commands_table(command, chart, name, to):
    notes, terms = chart
    model = tlink.load(terms=terms, no_model=True)
    expected = from_command(command, notes, f"--no-model --terms {terms} --to {to}")
    assert len(expected) > 20
    assert as_cells(getattr(tlink, name)(notes, model=model)) == expected
    extracted = list(model.extract_many(tlink.read(notes)))
    assert as_cells(getattr(tlink, name)(reversed(extracted), model=model)) == expected


def test_with_no_terms_the_model_names_the_concepts():
    note = {"patient": "p", "date": "2024-05-10", "text": "She started warfarin on 3 May 2024."}
    assert [(row["concept"], row["kind"], row["start"]) for row in tlink.episodes([note])] == [
        ("warfarin", "drug", "2024-05-03")
    ]


@pytest.mark.parametrize(("name", "to"), TABLES)
def test_spark_gives_the_commands_table(spark, command, chart, name, to):
    import tlink.spark

    notes, terms = chart
    frame = spark.read.json(str(notes)).repartition(3)
    table = getattr(tlink.spark, name)(frame, model=tlink.load(terms=terms, no_model=True))
    rows = as_cells(row.asDict() for row in table.collect())
    expected = from_command(command, notes, f"--no-model --terms {terms} --to {to}")
    assert sorted(rows, key=str) == sorted(expected, key=str)
