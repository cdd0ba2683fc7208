"""Notes, models, the command and a Spark cluster. No test depends on how accurate the ready-made model is."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import tlink

EVENTS = ["colonoscopy", "biopsy", "pyrexia", "laparotomy"]
# Under this a run takes a moment, whatever the built-in recipe says.
TINY = """extends = 'rc-sg'
input = { word_width = 8, min_count = 1 }
encoder.units = 12
dropout = { input = 0.1, output = 0.1 }
skip_gram.pretrain_epochs = 2
schedule = { batch = 16, rate = 0.03, min_epochs = 20, max_epochs = 20, patience = 1000, held_out = 6 }
"""


@pytest.fixture(scope="session")
def root():
    return Path(__file__).resolve().parents[3]


@pytest.fixture(scope="session")
def desk(root, tmp_path_factory):
    """A folder with `data`, `tiny.toml`, and `corpus.jsonl`, in which "A during B" means that B contains A."""
    folder = tmp_path_factory.mktemp("desk")
    (folder / "data").symlink_to(root / "data")
    (folder / "tiny.toml").write_text(TINY)
    with open(folder / "corpus.jsonl", "w") as corpus:
        for number in range(32):
            first, cue, second = EVENTS[number // 2 % 4], ["during", "or"][number % 2], EVENTS[number // 8]
            text = f"She had {first} {cue} {second}."
            spans = [[8, 8 + len(first)], [len(text) - 1 - len(second), len(text) - 1]]
            entities = [{"id": f"e{n}", "type": "EVENT", "spans": [span]} for n, span in enumerate(spans, 1)]
            links = [{"id": "r1", "type": "TLINK", "label": "CONTAINS", "source": "e2", "target": "e1"}]
            note = {"id": f"n{number}", "text": text, "entities": entities, "relations": links * (cue == "during")}
            print(json.dumps(note), file=corpus)
    return folder


@pytest.fixture(autouse=True)
def workplace(desk, tmp_path, monkeypatch):
    """Each test starts in a folder of its own, with the desk's files."""
    for name in ["data", "tiny.toml", "corpus.jsonl"]:
        (tmp_path / name).symlink_to(desk / name)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def model(desk):
    return tlink.load(terms=desk / "data/examples/terms.csv")


@pytest.fixture(scope="session")
def linker_folder(desk):
    tlink.train(desk / "corpus.jsonl", desk / "linker", recipe=desk / "tiny.toml", seed=3, threads=1)
    return desk / "linker"


@pytest.fixture(scope="session")
def linker(linker_folder):
    """A model that has learnt the corpus, and finds its events as terms."""
    return tlink.load(linker_folder, terms={event: event for event in EVENTS})


@pytest.fixture(scope="session")
def environment():
    """The variables with which another process imports the same package, from any folder."""
    return {**os.environ, "PYTHONPATH": str(Path(tlink.__file__).resolve().parents[1])}


@pytest.fixture(scope="session")
def python(environment):
    """Runs the interpreter, expects the exit code, and gives standard output."""

    def run(*arguments, code=0, input=""):
        line = [sys.executable, *map(str, arguments)]
        done = subprocess.run(
            line, env=environment, input=input, capture_output=True, encoding="utf-8", timeout=300, check=False
        )
        assert done.returncode == code, done.stdout + done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="session")
def command(python):
    """The same for `tlink`. The package holds the very code of the binary."""
    return lambda line, *more, **options: python("-m", "tlink", *line.split(), *more, **options)


@pytest.fixture(scope="session")
def spark(desk, environment):
    """Two executor processes on loopback, with a core each. The driver works in `desk`."""
    pyspark = pytest.importorskip("pyspark", reason="needs pyspark")
    if not (shutil.which("java") or os.environ.get("JAVA_HOME")):
        pytest.skip("needs Java")
    from pyspark.sql import SparkSession

    # The executors work inside Spark's home, which should not be the installed package.
    home = desk / "spark"
    home.mkdir()
    for name in ["bin", "jars", "python"]:
        (home / name).symlink_to(Path(pyspark.__file__).parent / name)
    (library,) = (home / "jars").glob("scala-library-*.jar")
    variables = {
        "SPARK_HOME": str(home),
        "SPARK_SCALA_VERSION": library.stem.removeprefix("scala-library-").rpartition(".")[0],
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME": "localhost",
        "PYSPARK_PYTHON": sys.executable,
        "PYTHONPATH": environment["PYTHONPATH"],
        # These JVMs end before their optimising compiler would pay.
        "JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    }
    settings = {
        "spark.ui.enabled": "false",
        "spark.executor.memory": "512m",
        "spark.scheduler.minRegisteredResourcesRatio": "1",
        "spark.scheduler.maxRegisteredResourcesWaitingTime": "300s",
        "spark.sql.session.timeZone": "Asia/Tokyo",
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(desk)
        for name, value in variables.items():
            patch.setenv(name, value)
        session = SparkSession.builder.master("local-cluster[2,1,512]").config(map=settings).getOrCreate()
    yield session
    session.stop()
