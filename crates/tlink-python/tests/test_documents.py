"""`read`, `write`, `closure`, `evaluate` and the timeline."""

import html
import json
import re
from pathlib import Path

import pytest

import tlink

SAMPLE = "data/sample/test"
SECRET = "Quillfeather"


def files(path):
    return {file.relative_to(path): file.read_bytes() for file in Path(path).rglob("*") if file.is_file()}


def chain(*labels):
    """Events a, b and c, linked from each to the next, and from the last to the first."""
    entities = [tlink.Entity(name, "EVENT", [(2 * place, 2 * place + 1)]) for place, name in enumerate("abc")]
    ends = enumerate(zip(labels, "abc", "bca"), 1)
    return tlink.Document(
        "a b c", "n1", entities=entities, relations=[tlink.Relation(f"r{n}", "TLINK", *link) for n, link in ends]
    )


def test_reading_equals_the_command_lines(command):
    command(f"convert {SAMPLE} --to jsonl -o sample.jsonl")
    expected = [json.loads(line) for line in Path("sample.jsonl").read_bytes().splitlines()]
    assert len(expected) == 20
    assert [note.to_dict() for note in tlink.read(Path(SAMPLE))] == expected


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("format", ["jsonl", "anafora", "brat", "xmi"])
def test_writing_equals_the_command_lines(command, format):
    Path("theirs").mkdir()
    Path("ours").mkdir()
    command(f"convert {SAMPLE} --to {format} -o theirs/out.{format}")
    tlink.write(tlink.read(SAMPLE), f"ours/out.{format}", format=format)
    assert files("ours") == files("theirs") != {}


def test_a_table_takes_the_command_lines_options():
    Path("t.csv").write_bytes("k,kind,seen,body\n1,a,03/05/2024,Zoë\n2,b,04/05/2024,Other\n".encode("latin-1"))
    columns = {"text_column": "body", "id_column": "k", "date_column": "seen"}
    notes = tlink.read("t.csv", encoding="latin1", where={"kind": "a"}, date_order="dmy", **columns)
    assert list(notes) == [tlink.Document("Zoë", id="1", date="2024-05-03")]


def test_a_broken_annotation_is_a_warning():
    Path("n.txt").write_text(SECRET)
    Path("n.ann").write_text(f"T1\tEVENT 0 12\t{SECRET}\nR1\tBEFORE Arg1:T1 Arg2:T9\n")
    with pytest.warns(UserWarning, match="n.ann:2"):
        (note,) = tlink.read("n.ann")
    assert (len(note.entities), note.relations) == (1, [])


def test_files_raise_ordinary_exceptions():
    with pytest.raises(FileNotFoundError, match="absent"):
        tlink.read("absent")
    with pytest.raises(ValueError, match="format"):
        tlink.read(SAMPLE, format="pdf")
    with pytest.raises(ValueError, match="format="):
        tlink.write(chain(), "out")
    tlink.write(chain(), "out.jsonl")
    with pytest.raises(FileExistsError):
        tlink.write(chain("BEFORE"), "out.jsonl")
    tlink.write(chain("BEFORE"), "out.jsonl", force=True)
    assert [len(note.relations) for note in tlink.read("out.jsonl")] == [1]


@pytest.mark.parametrize(
    "fields",
    [
        {"entities": [tlink.Entity("e1", "EVENT", [(0, 99)])]},
        {"entities": [tlink.Entity("e1", "EVENT", [(-1, 2)])]},
        {"entities": [tlink.Entity("e1", "EVENT", SECRET)]},
        {"entities": [tlink.Entity("e1", "EVENT", [(0, 2)])] * 2},
        {"relations": [tlink.Relation("r1", "TLINK", "BEFORE", "e1", "e2")]},
    ],
)
def test_a_bad_document_is_refused_and_leaves_no_file(fields):
    with pytest.raises(ValueError) as raised:
        tlink.write([chain(), tlink.Document(SECRET, "bad", **fields)], "out.jsonl")
    assert SECRET not in str(raised.value)
    assert not list(Path().glob("out*"))


def test_closure_adds_what_follows():
    note = chain("CONTAINS", "CONTAINS")
    closed = tlink.closure(note)
    assert closed.relations == [*note.relations, tlink.Relation("r3", "TLINK", "CONTAINS", "a", "c")]
    assert tlink.closure(closed) == closed
    assert len(tlink.closure(chain("OVERLAP", "OVERLAP")).relations) == 2


def test_closure_names_a_contradiction():
    with pytest.raises(ValueError, match="contradict") as raised:
        tlink.closure(chain("BEFORE", "BEFORE", "BEFORE"))
    assert sorted(re.findall(r"r\d", str(raised.value))) == ["r1", "r2", "r3"]


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("", {}),
        ("-i TLINK:Type:CONTAINS --temporal-closure", {"include": "TLINK:Type:CONTAINS", "temporal_closure": True}),
        ("-e TLINK --overlap", {"exclude": ["TLINK"], "overlap": True}),
    ],
)
def test_scores_equal_the_command_lines(command, flags, options):
    notes = list(tlink.read(SAMPLE))
    for note in notes:
        note.relations = note.relations[::2]
        begin, end = note.entities[-1].spans[0]
        note.entities[-1].spans = [(begin, end - 1)]
    tlink.write(notes, "predicted.jsonl")
    rows = json.loads(command(f"evaluate -r {SAMPLE} -p predicted.jsonl --json {flags}"))["scores"]
    expected = {row.pop("name"): row for row in rows}
    assert any(row["f1"] > 0 for row in expected.values())
    assert tlink.evaluate(SAMPLE, notes, **options) == expected
    assert tlink.evaluate(tlink.read(SAMPLE), "predicted.jsonl", **options) == expected


def test_a_missing_prediction_counts_as_missed():
    with pytest.warns(UserWarning, match="no predictions for 'n1'"):
        score = tlink.evaluate(chain("BEFORE"), [], include="TLINK")["TLINK"]
    assert (score["reference"], score["predicted"], score["recall"]) == (1, 0, 0)
    with pytest.raises(ValueError, match="two documents"):
        tlink.evaluate([chain(), chain()], [])


def test_jupyter_draws_the_command_lines_page_in_a_sandbox(command, model):
    note = model.extract('Fever on 3 May 2024. "></iframe><script>alert(1)</script>', id="n1", date="2024-05-10")
    frame = re.fullmatch(r'<iframe [^>]*sandbox="allow-scripts"[^>]* srcdoc="([^"<>]*)"></iframe>', note._repr_html_())
    tlink.write(note, "note.jsonl")
    command("timeline note.jsonl -o page.html")
    assert html.unescape(frame[1]) == Path("page.html").read_bytes().decode()
