"""`NOTE` out of PostgreSQL and `NOTE_NLP` into it, by the manual's commands."""

import csv
import datetime
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

# CDM 5.4, of which `NOTE` has only the columns that matter here. `!` marks one that is required.
CDM = {
    "note": "note_id:integer! person_id:integer! note_date:date! note_text:varchar(MAX)!",
    "note_nlp": """note_nlp_id:integer! note_id:integer! section_concept_id:integer snippet:varchar(250)
        "offset":varchar(50) lexical_variant:varchar(250)! note_nlp_concept_id:integer
        note_nlp_source_concept_id:integer nlp_system:varchar(250) nlp_date:date! nlp_datetime:datetime
        term_exists:varchar(1) term_temporal:varchar(50) term_modifiers:varchar(2000)""",
}
LONG = "very " * 60 + "long complaint"
NOTES = [
    'She said "well,"\r\nand 🩺 started warfarin in March 2024. No fever.',
    f"Seen with {'this, ' * 80}a fever on 3 May, {'that, ' * 80}and more.",
    f"- She has a {LONG}.",
]
CONCEPTS = [
    ["concept_id", "concept_name", "domain_id", "vocabulary_id", "standard_concept", "concept_code"],
    ["11", "warfarin", "Drug", "RxNorm", "S", "11289"],
    ["12", "Fever", "Condition", "SNOMED", "S", "386661006"],
]


def fields(table):
    """Each column's name, its type, and whether it is required."""
    pairs = (field.split(":") for field in CDM[table].split())
    return [(name, kind.rstrip("!"), kind.endswith("!")) for name, kind in pairs]


@pytest.fixture(scope="module")
def server():
    """The variables that lead to a server of our own, which listens only on a socket in its folder."""
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), *filter(None, [shutil.which("initdb")])]
    if not found:
        pytest.skip("needs PostgreSQL")
    programs = Path(found[0]).resolve().parent
    # pytest's own folders are private, and their paths too long for a socket.
    with tempfile.TemporaryDirectory() as folder:
        owner = {"user": "nobody"} if os.geteuid() == 0 else {}
        if owner:
            shutil.chown(folder, **owner)
        variables = {name: value for name, value in os.environ.items() if not name.startswith("PG")}

        def run(program, *arguments):
            line = [programs / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(line, cwd=folder, env=variables, check=True, timeout=300, **owner)

        run("initdb", "-U", "tlink", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        run("pg_ctl", "-w", "-l", f"{folder}/log", "-o", f"-F -k {folder} -c listen_addresses=''", "start")
        path = f"{programs}{os.pathsep}{os.environ['PATH']}"
        own = {"PGHOST": folder, "PGUSER": "tlink", "PGDATABASE": "postgres", "PGCLIENTENCODING": "UTF8"}
        yield {**variables, **own, "PATH": path, "PSQLRC": os.devnull}
        run("pg_ctl", "-w", "-m", "immediate", "stop")


@pytest.fixture
def sql(server):
    """Runs statements in a database that has `NOTES` and an empty `NOTE_NLP`, and gives what they print."""

    def run(statements):
        line = ["psql", "-qAt", "-v", "ON_ERROR_STOP=1", "-c", statements]
        return subprocess.run(line, env=server, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout

    for table in CDM:
        columns = ", ".join(f"{name} {kind}{' NOT NULL' * required}" for name, kind, required in fields(table))
        columns = columns.replace("varchar(MAX)", "text").replace(" datetime", " timestamp")
        run(f"DROP TABLE IF EXISTS {table} CASCADE; CREATE TABLE {table} ({columns}, PRIMARY KEY ({table}_id))")
    run("ALTER TABLE note_nlp ADD FOREIGN KEY (note_id) REFERENCES note")
    for number, text in enumerate(NOTES, 2**31 - 3):
        run(f"INSERT INTO note VALUES ({number}, 7, '2024-05-10', $${text}$$)")
    return run


@pytest.fixture
def manual(root, server, environment):
    """Runs the manual's block that has `psql` in it."""
    page = (root / "docs/integrations.md").read_text(encoding="utf-8")
    (block,) = [own for own in re.findall(r"^```sh\n(.*?)^```$", page, re.DOTALL | re.MULTILINE) if "psql" in own]
    script = f'tlink() {{ {shlex.quote(sys.executable)} -m tlink "$@"; }}\n{block}'
    Path("CONCEPT.csv").write_text("".join("\t".join(row) + "\n" for row in CONCEPTS))
    variables = {**server, "PYTHONPATH": environment["PYTHONPATH"]}
    return lambda: subprocess.run(["bash", "-euc", script], env=variables, check=True, timeout=300)


def loaded(sql):
    return json.loads(sql("SELECT json_agg(note_nlp ORDER BY note_nlp_id) FROM note_nlp"))


def test_the_manuals_commands_fill_note_nlp(sql, manual):
    manual()
    rows = loaded(sql)
    assert [row["note_nlp_id"] for row in rows] == list(range(1, len(rows) + 1))
    warfarin, denied, fever = (row for row in rows if row["note_nlp_concept_id"])
    assert [(row["note_nlp_concept_id"], row["term_exists"]) for row in [warfarin, denied, fever]] == [
        (11, "Y"),
        (12, "N"),
        (12, "Y"),
    ]
    assert (fever["term_temporal"], denied["snippet"]) == ("past", "No fever.")
    assert "a fever on 3 May" in fever["snippet"]
    query = f"""SELECT substr(note_text, "offset"::int + 1, length(lexical_variant)),
        substring(term_modifiers FROM 'start_latest=([^;]*)')::date
        FROM note_nlp JOIN note USING (note_id) WHERE note_nlp_id = {warfarin["note_nlp_id"]}"""
    assert sql(query) == "warfarin|2024-03-31\n"

    Path("note_nlp.csv").unlink()
    manual()
    again = loaded(sql)[len(rows) :]
    assert [(row["note_nlp_id"] - len(rows), row["term_modifiers"]) for row in again] == [
        (row["note_nlp_id"], row["term_modifiers"]) for row in rows
    ]


@pytest.fixture
def long_terms():
    """The command for a note whose term and concept are longer than any column."""
    Path("terms.csv").write_text(f"concept,term\n{'a;b=' * 600},{LONG}\n")
    Path("notes.jsonl").write_text(json.dumps({"id": 2**31 - 1, "date": "2024-05-10", "text": NOTES[2]}) + "\n")
    return "extract notes.jsonl --no-model --terms terms.csv --to omop --show-text"


def test_long_text_fits_its_columns(sql, command, long_terms):
    command(f"{long_terms} -o nlp.csv")
    sql("\\copy note_nlp FROM 'nlp.csv' CSV HEADER")
    (row,) = loaded(sql)
    assert row["lexical_variant"] == LONG[:250]
    assert dict(pair.split("=") for pair in row["term_modifiers"].split(";"))["concept"].startswith("a,b:a")


def test_parquet_has_the_same_columns_with_types(command, long_terms):
    parquet = pytest.importorskip("pyarrow.parquet", reason="needs pyarrow")
    command(f"{long_terms} -o nlp.parquet")
    table = parquet.read_table("nlp.parquet")
    kinds = {"integer": "int64", "varchar": "string", "date": "date32[day]", "datetime": "timestamp[us]"}
    assert [(field.name, str(field.type)) for field in table.schema] == [
        (name.strip('"'), kinds[kind.partition("(")[0]]) for name, kind, _ in fields("note_nlp")
    ]
    (row,) = table.to_pylist()
    assert (row["note_nlp_id"], row["note_id"]) == (1, 2**31 - 1) and isinstance(row["nlp_date"], datetime.date)


@pytest.mark.skipif("TLINK_DATA" not in os.environ, reason="needs TLINK_DATA")
def test_these_tables_are_the_published_ones():
    with open(Path(os.environ["TLINK_DATA"], "omop/fields-5.4.csv"), encoding="utf-8-sig", newline="") as file:
        published = {table: [] for table in CDM}
        for row in csv.DictReader(file):
            field = (row["cdmFieldName"], row["cdmDatatype"], row["isRequired"] == "Yes")
            published.get(row["cdmTableName"], []).append(field)
    assert published["note_nlp"] == fields("note_nlp")
    assert set(fields("note")) < set(published["note"])
