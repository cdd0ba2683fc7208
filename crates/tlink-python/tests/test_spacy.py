"""The spaCy component, alone and inside a medspaCy pipeline."""

import datetime
import json
import pickle
from pathlib import Path

import pytest

spacy = pytest.importorskip("spacy", reason="needs spacy")
medspacy = pytest.importorskip("medspacy", reason="needs medspacy")
tomllib = pytest.importorskip("tomllib", reason="needs Python 3.11")

NOTE = "😷 No chest pain. Started warfarin 3 weeks ago. Her mother had breast cancer."
TARGETS = {"chest pain": "PROBLEM", "warfarin": "MEDICATION", "breast cancer": "PROBLEM"}
# By rules alone, the results do not change when the model does.
RULES = {"no_model": True, "terms": {"fever": ["fever", "pyrexia"]}}


@pytest.fixture(autouse=True)
def installed(root, workplace):
    """The entry point as pip writes it, in the folder in which `python` starts. The package may not be installed."""
    points = tomllib.loads((root / "pyproject.toml").read_text())["project"]["entry-points"]["spacy_factories"]
    Path("entry-1.dist-info").mkdir()
    Path("entry-1.dist-info/METADATA").write_text("Name: entry\nVersion: 1\n")
    Path("entry-1.dist-info/entry_points.txt").write_text(f"[spacy_factories]\ntlink = {points['tlink']}\n")
    __import__(points["tlink"].partition(":")[0])


def clinical(result_type="ents", **config):
    nlp = medspacy.load(medspacy_enable=["medspacy_tokenizer", "medspacy_pyrush"])
    matcher = nlp.add_pipe("medspacy_target_matcher", config={"result_type": result_type})
    matcher.add([medspacy.target_matcher.TargetRule(*target) for target in TARGETS.items()])
    nlp.add_pipe("medspacy_context", config={"input_span_type": result_type})
    nlp.add_pipe("tlink", config=config)
    return nlp


def blank(**config):
    nlp = spacy.blank("en")
    nlp.add_pipe("tlink", config=config)
    return nlp


def dated(nlp, text=NOTE, date=datetime.date(2024, 6, 10)):
    doc = nlp.make_doc(text)
    doc._.note_date, doc._.patient = date, 7
    return doc


def rows(doc):
    return [span._.tlink for span in doc.spans["tlink"]]


@pytest.mark.parametrize("result_type", ["ents", "group"])
def test_medspacys_spans_get_their_standing_and_dates(result_type):
    nlp = clinical(result_type, **RULES)
    doc = nlp(dated(nlp))
    spans = doc.ents if result_type == "ents" else doc.spans["medspacy_spans"]
    assert {span.text: span.label_ for span in spans} == TARGETS
    assert [span._.tlink["standing"] for span in spans] == ["negated", "happened", "other-person"]
    assert (spans[1]._.tlink["date"], spans[1]._.tlink["patient"]) == ("2024-05-20", "7")


def test_the_model_reads_them_too_and_medspacys_own_answers_stay():
    def answers(doc):
        return [(span.text, span.label_, span._.context_attributes, span._.target_rule.literal) for span in doc.ents]

    nlp = clinical()
    doc = nlp(dated(nlp))
    assert answers(doc) == answers(nlp(dated(nlp), disable=["tlink"])) and doc.ents[0]._.is_negated
    assert [span._.tlink["words"] for span in doc.ents] == list(TARGETS)
    assert doc.ents[0]._.tlink["standing"] == "negated"


def test_labels_choose_among_the_spans():
    doc = clinical(labels=["MEDICATION"], **RULES)(NOTE)
    assert [span.text for span in doc.ents if span._.tlink] == ["warfarin"]


def test_its_own_events_are_the_commands(command):
    nlp = blank()
    doc = nlp(dated(nlp))
    line = json.dumps({"id": "note", "patient": "7", "date": "2024-06-10", "text": NOTE})
    events = [own for own in json.loads(command("extract -", input=line))["entities"] if own["type"] == "EVENT"]
    expected = [(own["text"], own["dates"]["standing"], own["dates"].get("date")) for own in events]
    assert [(row["words"], row["standing"], row["date"]) for row in rows(doc)] == expected != []
    assert not doc.ents


def test_set_ents_adds_to_the_entities_that_are_there():
    doc = clinical(set_ents=True, **RULES)("No chest pain or pyrexia.")
    assert [(span.text, span.label_) for span in doc.ents] == [("chest pain", "PROBLEM"), ("pyrexia", "EVENT")]
    assert doc.ents[0]._.is_negated and doc.ents[1]._.tlink["concept"] == "fever"


@pytest.mark.parametrize("processes", [1, 2])
def test_batches_give_the_same_in_order(processes):
    nlp, texts = blank(**RULES), ["", *(f"Fever since {day} May." for day in range(1, 9))]
    docs = list(nlp.pipe((dated(nlp, text, "2024-06-10") for text in texts), batch_size=4, n_process=processes))
    assert [rows(doc) for doc in docs] == [rows(nlp(dated(nlp, text))) for text in texts]
    assert rows(docs[8])[0]["date"] == "2024-05-08"


def test_a_bad_note_goes_to_the_pipelines_error_handler():
    nlp, failed = blank(**RULES), []
    docs = [dated(nlp, "Fever.", date) for date in ["2024-06-10", "last week", None]]
    with pytest.raises(ValueError, match="the date is not a day"):
        list(nlp.pipe(docs))
    nlp.set_error_handler(lambda name, component, docs, error: failed.extend(docs))
    assert (list(nlp.pipe(docs)), failed) == ([docs[0], docs[2]], [docs[1]])


def test_a_saved_pipeline_needs_neither_its_terms_file_nor_an_import(python):
    Path("terms.csv").write_text("concept,term\nfever,pyrexia\n")
    nlp = blank(no_model=True, terms="terms.csv")
    nlp.to_disk("saved")
    Path("terms.csv").unlink()
    script = "import spacy; doc = spacy.load('saved')('No pyrexia.'); print(doc.spans['tlink'][0]._.tlink['concept'])"
    assert python("-c", script) == "fever\n"
    doc = nlp("No pyrexia.")
    assert rows(pickle.loads(pickle.dumps(nlp))("No pyrexia.")) == rows(doc)
    assert rows(spacy.tokens.Doc(nlp.vocab).from_bytes(doc.to_bytes())) == rows(doc)


def test_a_trained_model_is_saved_with_it(linker_folder):
    nlp = blank(model=str(linker_folder), terms={"biopsy": "biopsy"})
    copy = blank().from_bytes(nlp.to_bytes())
    assert "trained" in repr(copy.get_pipe("tlink")._load())
    assert rows(copy("No biopsy.")) == rows(nlp("No biopsy.")) != []
