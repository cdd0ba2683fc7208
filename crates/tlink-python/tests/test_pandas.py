"""DataFrames in, and rows out."""

import csv
import io

import pytest

import tlink

pandas = pytest.importorskip("pandas", reason="needs pandas")


def test_a_frame_gives_what_its_file_gives(model):
    frame = pandas.read_csv("data/examples/notes.csv", parse_dates=["note_date"])
    notes = model.extract_many(frame, id="note_id", date="note_date", patient="patient_id")
    assert list(notes) == list(model.extract_many(tlink.read("data/examples/notes.csv")))


def test_missing_cells_are_missing(model):
    dates = pandas.to_datetime([None, "2024-05-10", None])
    frame = pandas.DataFrame({"text": ["One.", "Two.", None], "id": [1, None, 3], "date": dates})
    with pytest.warns(UserWarning, match="note 3: the text is missing"):
        notes = list(model.extract_many(frame, skip_bad=True))
    assert [(note.id, note.date) for note in notes] == [("1", None), ("note-2", "2024-05-10")]


def test_columns_are_checked_at_once(model):
    frame = pandas.DataFrame({"body": ["One."]})
    with pytest.raises(ValueError, match="text= must name one of the columns: body"):
        model.extract_many(frame)
    with pytest.warns(UserWarning, match="no dates"):
        model.extract_many(frame, text="body")


def test_entities_and_links_are_rows(linker):
    note = linker.extract("She had biopsy during laparotomy.", id="n1", date="2024-05-10")
    entities, links = pandas.DataFrame(tlink.entity_rows([note])), pandas.DataFrame(tlink.relation_rows(note))
    assert entities[["note", "text", "offset_begin", "offset_end", "Polarity"]].values.tolist() == [
        ["n1", "biopsy", 8, 14, "POS"],
        ["n1", "laparotomy", 22, 32, "POS"],
    ]
    assert links[["source_text", "label", "target_text"]].values.tolist() == [["laparotomy", "CONTAINS", "biopsy"]]
    joined = links.merge(entities, left_on=["note", "source"], right_on=["note", "id"])
    assert joined["text"].tolist() == ["laparotomy"]


def test_events_are_the_command_lines_table(command, model):
    table = command("extract data/examples/notes.csv --terms data/examples/terms.csv --to csv")
    header, *expected = csv.reader(io.StringIO(table))
    rows = tlink.event_rows(model.extract_many(tlink.read("data/examples/notes.csv")))
    assert list(pandas.DataFrame(rows).columns) == header

    def written(cell):
        return "" if cell is None else str(cell).lower() if isinstance(cell, bool) else str(cell)

    assert [list(map(written, row.values())) for row in rows] == expected
