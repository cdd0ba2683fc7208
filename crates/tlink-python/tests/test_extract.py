"""`load`, `extract`, `extract_many` and `predict`."""

import datetime
import itertools
import json
import sqlite3
from pathlib import Path

import pytest

import tlink

NOTES = "data/examples/notes.csv"
TERMS = "data/examples/terms.csv"
# A note's own word, which no message may have.
SECRET = "Quillfeather"


def parsed(lines):
    return [json.loads(line) for line in lines.splitlines()]


def entity(document, text):
    (found,) = (entity for entity in document.entities if entity.text == text)
    return found


def test_a_note_has_the_fields_of_json_lines(model):
    text = "🩺 Zoë had no pyrexia on 3 May."
    note = model.extract(text, date="2024-05-10", id=7, patient="p1")
    assert (note.id, note.text, note.date, note.patient) == ("7", text, "2024-05-10", "p1")
    event, time = entity(note, "pyrexia"), entity(note, "3 May")
    assert (event.type, event.properties["Concept"], event.properties["Polarity"]) == ("EVENT", "fever", "NEG")
    assert (time.type, time.properties["Value"]) == ("TIMEX3", "2024-05-03")
    assert [text[begin:end] for begin, end in event.spans + time.spans] == ["pyrexia", "3 May"]
    assert "pyrexia" not in repr([note, note.entities, note.relations])


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("", {}),
        (f"--terms {TERMS} --no-model", {"terms": TERMS, "no_model": True}),
        (f"--terms {TERMS} --threshold 0.1 --links closure", {"terms": TERMS, "threshold": 0.1, "links": "closure"}),
    ],
)
def test_results_equal_the_command_lines(command, flags, options):
    expected, model = parsed(command(f"extract {NOTES} {flags}")), tlink.load(**options)
    assert all(note["entities"] for note in expected)
    assert [note.to_dict() for note in model.extract_many(tlink.read(NOTES))] == expected
    each = [model.extract(note.text, id=note.id, date=note.date, patient=note.patient) for note in tlink.read(NOTES)]
    assert [note.to_dict() for note in each] == expected


def test_predictions_equal_the_command_lines(command, linker_folder):
    expected, model = parsed(command("predict corpus.jsonl --model", linker_folder)), tlink.load(linker_folder)
    assert any(note["relations"] for note in expected)
    notes = list(tlink.read("corpus.jsonl"))
    assert [model.predict(note).to_dict() for note in notes] == expected
    assert [model.predict(note).to_dict() for note in parsed(Path("corpus.jsonl").read_text())] == expected
    assert notes == list(tlink.read("corpus.jsonl"))


def test_terms_and_the_order_of_dates_apply():
    model = tlink.load(terms={"fever": ["fever", "pyrexia"], "cough": "cough"}, date_order="dmy", no_model=True)
    note = model.extract("Pyrexia and cough on 3/5/2024.")
    assert [entity(note, word).properties["Concept"] for word in ["Pyrexia", "cough"]] == ["fever", "cough"]
    assert entity(note, "3/5/2024").properties["Value"] == "2024-05-03"


@pytest.mark.parametrize(
    "date", ["2024-05-10", "2024-05-10T23:30:00-08:00", datetime.date(2024, 5, 10), datetime.datetime(2024, 5, 10, 9)]
)
def test_a_date_has_several_forms(model, date):
    assert entity(model.extract("Seen yesterday.", date=date), "yesterday").properties["Value"] == "2024-05-09"


def test_odd_text_keeps_its_offsets(model):
    assert model.extract("").entities == []
    text = "\ufeff\udcff\0\r\n No pyrexia."
    ((begin, end),) = entity(model.extract(text), "pyrexia").spans
    assert text[begin:end] == "pyrexia"


@pytest.mark.parametrize("threads", [1, 3])
def test_many_notes_come_in_order(threads):
    model = tlink.load(terms=TERMS, no_model=True, threads=threads)
    texts = [f"Note {number}." + " No fever." * (300 if number % 50 == 0 else 1) for number in range(200)]
    expected = [model.extract(text, id=f"note-{number}") for number, text in enumerate(texts, 1)]
    assert list(model.extract_many(texts)) == expected


def test_many_notes_are_read_only_a_little_ahead():
    counter = itertools.count()
    results = tlink.load(terms=TERMS, no_model=True, threads=2).extract_many(f"Fever {number}." for number in counter)
    assert next(counter) == 0
    assert [note.text for note in itertools.islice(results, 3)] == ["Fever 1.", "Fever 2.", "Fever 3."]
    assert next(counter) < 100


def test_a_cursor_is_read_on_the_callers_thread(model):
    database = sqlite3.connect(":memory:")
    database.row_factory = lambda cursor, row: {name[0]: cell for name, cell in zip(cursor.description, row)}
    cursor = database.execute("select 1 as key, 'No fever.' as body union select 2, 'Warfarin.'")
    notes = model.extract_many(cursor, text="body", id="key")
    assert [(note.id, note.text) for note in notes] == [("1", "No fever."), ("2", "Warfarin.")]
    database.close()


@pytest.mark.parametrize(
    ("bad", "error"),
    [
        (None, ValueError),
        (SECRET.encode(), TypeError),
        ({"text": SECRET, "date": SECRET}, ValueError),
        (f"{SECRET} " * 200_000, ValueError),
    ],
    ids=["missing", "bytes", "date", "long"],
)
def test_a_bad_note_is_raised_in_its_turn_or_passed_over(model, bad, error):
    results = model.extract_many(["One.", bad, "Three."])
    assert next(results).text == "One."
    with pytest.raises(error, match="^note 2: ") as raised:
        next(results)
    assert SECRET not in str(raised.value)
    with pytest.warns(UserWarning, match="^note 2: .*passed over"):
        assert [note.id for note in model.extract_many(["One.", bad, "Three."], skip_bad=True)] == ["note-1", "note-3"]


def test_a_bad_line_of_a_file_can_be_passed_over(model):
    Path("notes.jsonl").write_text('{"text": "One."}\n{"text": \n{"text": "Three."}\n')
    with pytest.warns(UserWarning, match="notes.jsonl:2"):
        notes = list(model.extract_many(tlink.read("notes.jsonl"), skip_bad=True))
    assert [note.text for note in notes] == ["One.", "Three."]


def test_a_failure_of_the_input_comes_after_the_notes_before_it(model):
    def notes():
        yield "One."
        raise ValueError("the cursor broke")

    results = model.extract_many(notes(), skip_bad=True)
    assert next(results).text == "One."
    with pytest.raises(ValueError, match="the cursor broke"):
        next(results)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"path": "absent"}, FileNotFoundError, "absent"),
        ({"terms": "absent.csv"}, FileNotFoundError, "absent.csv"),
        ({"cues": "absent.txt"}, FileNotFoundError, "absent.txt"),
        ({"cues": "tiny.toml"}, ValueError, "tiny.toml"),
        ({"terms": ["fever"]}, TypeError, "terms"),
        ({"threshold": float("nan")}, ValueError, "threshold"),
        ({"links": "all"}, ValueError, "predicted, minimal or closure"),
        ({"date_order": "soon"}, ValueError, "date_order"),
        ({"threads": 0}, ValueError, "threads"),
        ({"no_model": True}, ValueError, "needs terms"),
    ],
)
def test_bad_options_raise_ordinary_exceptions(options, error, message):
    with pytest.raises(error, match=message):
        tlink.load(**options)


def test_misuse_says_what_to_do(model, linker_folder):
    with pytest.raises(TypeError, match="give one to extract"):
        model.extract_many("One note.")
    with pytest.raises(TypeError, match="tlink.Document or a dict"):
        model.predict("One note.")
    with pytest.raises(ValueError, match="only links"):
        tlink.load(linker_folder).extract("One note.")
    with pytest.raises(ValueError, match="needs a model"):
        tlink.load(terms=TERMS, no_model=True).predict({"text": "One note."})
    with pytest.raises(TypeError, match="tlink.load"):
        tlink.Model()
