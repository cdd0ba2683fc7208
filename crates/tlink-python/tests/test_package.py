"""What the package promises: its names, its stubs, its command and its manual."""

import dataclasses
import doctest
import inspect
import json
import re
import runpy
from pathlib import Path

import pytest

import tlink

PAGES = ["README.md", "docs/python.md", "crates/tlink-python/README.md"]


def described(name, value):
    """A line for each public thing."""
    if inspect.isfunction(value):
        yield f"{name}{inspect.signature(value)}".replace("'", "")
    elif dataclasses.is_dataclass(value):
        yield from (f"{name}.{field.name}: {field.type}" for field in dataclasses.fields(value))
    elif inspect.isclass(value) and issubclass(value, dict):
        yield from (f"{name}[{key!r}]" for key in value.__annotations__)
    else:
        yield name
    if inspect.isclass(value):
        for member, method in vars(value).items():
            if inspect.isfunction(method) and not member.startswith("_"):
                yield from described(f"{name}.{member}", method)


def surface():
    spark = pytest.importorskip("tlink.spark", reason="needs pyspark")
    for module in [tlink, spark]:
        for name in module.__all__:
            yield from described(f"{module.__name__}.{name}", getattr(module, name))
    note = next(tlink.read("corpus.jsonl"))
    for rows in [tlink.entity_rows, tlink.relation_rows]:
        yield f"tlink.{rows.__name__} columns: {', '.join(rows(note)[0])}"


def test_the_public_names_and_signatures_are_the_snapshots():
    """A line of `api.txt` may be added or gain a keyword. Any other change breaks users' code."""
    assert list(surface()) == Path(__file__).with_name("api.txt").read_text().splitlines()
    assert {name for name in dir(tlink) if not name.startswith("_")} <= {*tlink.__all__, "spark"}


def test_the_stubs_match_the_extension(python):
    pytest.importorskip("mypy", reason="needs mypy")
    assert "Success" in python("-m", "mypy.stubtest", "tlink._native")
    assert Path(tlink.__file__).with_name("py.typed").exists()


def test_it_needs_no_other_package(python):
    assert python("-S", "-c", "import tlink; print(tlink.load().extract('Fever.').text)") == "Fever.\n"


def test_the_command_is_inside(command):
    assert command("--version") == f"tlink {tlink.__version__}\n"
    assert json.loads(command("extract -", input="Seen on 3 May 2024.\n"))["entities"]
    command("extract absent", code=1)
    command("extract --no-such-flag", code=2)


def test_the_docstring_is_right():
    assert doctest.testmod(tlink) == (0, 3)


def blocks(page):
    return re.findall(r"^```python\n(.*?)^```$", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def test_the_manuals_blocks_run(root, python):
    pytest.importorskip("pandas", reason="needs pandas")
    for page in PAGES:
        script = "\n".join(block for block in blocks(root / page) if "spark" not in block)
        Path("page.py").write_text(script, encoding="utf-8")
        python("page.py")
    assert Path("model", "model.json").exists()


def test_the_manuals_spark_blocks_run(root, spark, desk):
    script = "\n".join(block for page in PAGES for block in blocks(root / page) if "spark" in block)
    Path("page.py").write_text(script, encoding="utf-8")
    runpy.run_path("page.py")
    assert spark.read.parquet(str(desk / "events.parquet")).where("concept = 'fever'").count() > 0
