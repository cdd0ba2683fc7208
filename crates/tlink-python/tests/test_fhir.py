"""FHIR against two published libraries: fhirclient, whose models are R4's, and fhir.resources, which checks values."""

import base64
import importlib
import json
from pathlib import Path

import pytest

import tlink

pytest.importorskip("fhirclient", reason="needs fhirclient")
# Its R4B is the same as R4 in these resources.
pytest.importorskip("fhir.resources.R4B", reason="needs fhir.resources")

TERMS = """concept,term,kind
cough,cough,problem
asthma,asthma,problem
warfarin,warfarin,drug
aspirin,aspirin,drug
colectomy,colectomy,procedure
appendectomy,appendectomy,procedure
biopsy,biopsy,test
admission,admitted,encounter
"""
NOTES = {
    "2024-03-20": "Warfarin was started in March 2024. Cough began in 2023. History of asthma. History of appendectomy.",
    "2024-05-10": "Warfarin was stopped on 25 March 2024. The cough resolved in April 2024. She continues aspirin.",
    "2024-06-01": "She was admitted on 20 May. She underwent colectomy on 22 May 2024. Biopsy in February 2024.",
}
# The libraries do not check the value sets that these elements require.
STATUSES = {
    "MedicationStatement": {"active", "completed", "stopped", "unknown"},
    "Procedure": {"in-progress", "completed", "unknown"},
}


def validate(resource):
    name = resource["resourceType"]
    getattr(importlib.import_module(f"fhirclient.models.{name.lower()}"), name)(resource, strict=True)
    getattr(importlib.import_module(f"fhir.resources.R4B.{name.lower()}"), name).model_validate(resource)


def values(value):
    yield value
    for member in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from values(member)


@pytest.fixture
def resources(command):
    """The notes of a patient with a valid id, one with an id that FHIR forbids, and none."""
    Path("terms.csv").write_text(TERMS)
    with open("notes.jsonl", "w") as file:
        for patient, stem in [("p1", "n"), ("MRN_7/é \x01" + "9" * 70, "note #"), (None, "x")]:
            for date, text in NOTES.items():
                print(json.dumps({"id": stem + date, "patient": patient, "date": date, "text": text}), file=file)
    lines = command("timeline notes.jsonl --no-model --terms terms.csv --to fhir").splitlines()
    return [json.loads(line) for line in lines]


def test_every_resource_is_valid(resources):
    assert {own["resourceType"] for own in resources} == {"Condition", *STATUSES}
    assert len({own["id"] for own in resources}) == len(resources)
    for resource in resources:
        validate(resource)
        assert not any(value in (None, "", [], {}) for value in values(resource))
        assert resource["meta"]["tag"][0]["code"] == "nlp-derived"
        assert "DocumentReference" in json.dumps([resource.get(key) for key in ["evidence", "derivedFrom", "report"]])
        if resource["resourceType"] in STATUSES:
            assert resource["status"] in STATUSES[resource["resourceType"]]


def test_the_invariants_hold(resources):
    abated = [own for own in resources if any(key.startswith("abatement") for key in own)]
    assert {own["clinicalStatus"]["coding"][0]["code"] for own in abated} == {"resolved"}  # con-4
    periods = [own for own in values(resources) if isinstance(own, dict) and {"start", "end"} <= own.keys()]
    assert periods
    for start, end in ((own["start"], own["end"]) for own in periods):
        assert start == end or (start < end and not end.startswith(start))  # per-1


@pytest.mark.parametrize("fault", [{"subject": None}, {"onsetDateTime": "2024-13"}, {"onset": "2024"}])
def test_the_libraries_would_notice_a_fault(resources, fault):
    condition = next(own for own in resources if own["resourceType"] == "Condition")
    with pytest.raises(Exception, match=next(iter(fault))):
        validate({**condition, **fault})


def test_a_bundle_that_the_library_wrote_is_read():
    from fhir.resources.R4B.bundle import Bundle

    attachment = {"contentType": "text/plain; charset=iso-8859-1", "data": base64.b64encode(b"Fever of 39\xb0C.")}
    note = {"resourceType": "DocumentReference", "id": "n1", "status": "current", "date": "2024-05-10T23:30:00-05:00"}
    note.update(subject={"reference": "Patient/p1"}, content=[{"attachment": attachment}])
    entries = [{"resource": {"resourceType": "Patient", "id": "p1"}}, {"resource": note}]
    Path("bundle.json").write_text(Bundle(type="collection", entry=entries).model_dump_json(indent=2))
    (read,) = tlink.read("bundle.json")
    assert (read.id, read.patient, read.date, read.text) == ("n1", "p1", "2024-05-10", "Fever of 39°C.")
