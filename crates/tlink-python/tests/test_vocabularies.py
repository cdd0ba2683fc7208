"""Standard vocabularies as `terms`."""

import pickle
import shutil
from pathlib import Path

import pytest

import tlink

NOTE = {"patient": "p", "date": "2024-05-10", "text": "Essential hypertension since 2019. Warfarin was started today."}
TABLES = {
    "CONCEPT": """concept_id,concept_name,domain_id,vocabulary_id,standard_concept,concept_code
10,Hypertensive disorder,Condition,SNOMED,S,38341003
11,Essential hypertension,Condition,SNOMED,S,59621000
12,warfarin,Drug,RxNorm,S,11289
""",
    "CONCEPT_SYNONYM": "concept_id,concept_synonym_name\n12,was\n",
    "CONCEPT_ANCESTOR": "ancestor_concept_id,descendant_concept_id\n10,11\n",
}
PROBLEM, DRUG = ("problem", "SNOMED:59621000", 11), ("drug", "RxNorm:11289", 12)


@pytest.fixture
def athena(workplace):
    folder = Path("athena")
    folder.mkdir()
    for name, table in TABLES.items():
        (folder / f"{name}.csv").write_text(table)
    return folder


def found(model):
    return [(row["kind"], row["code"], row["concept_id"]) for row in tlink.event_rows(model.extract_many([NOTE]))]


@pytest.mark.parametrize(
    ("narrowing", "expected"),
    [
        ({}, [PROBLEM, DRUG]),
        ({"domain": "Drug"}, [DRUG]),
        ({"under": 10}, [PROBLEM]),
        ({"under": ["SNOMED:38341003", 12]}, [PROBLEM, DRUG]),
    ],
)
def test_events_carry_their_codes(athena, narrowing, expected):
    assert found(tlink.load(terms=athena, no_model=True, **narrowing)) == expected


def test_a_pickle_needs_none_of_the_files(athena):
    stored = pickle.dumps(tlink.load(terms=athena / "CONCEPT.csv", domain="Drug", no_model=True))
    shutil.rmtree(athena)
    model = pickle.loads(stored)
    assert found(model) == [DRUG]
    assert [row["code"] for row in tlink.episodes([NOTE], model=model)] == ["RxNorm:11289"]


def test_only_a_vocabulary_is_narrowed(athena):
    with pytest.raises(ValueError, match="terms must be its path"):
        tlink.load(terms={"fever": "fever"}, domain="Drug")
    with pytest.raises(ValueError, match="no concept is in the domain Drugs"):
        tlink.load(terms=athena, domain="Drugs")
