"""`train`."""

import logging
import re
import signal
from pathlib import Path

import pytest

import tlink


def weights(folder):
    return Path(folder, "weights.safetensors").read_bytes()


def test_a_model_learns_and_equals_the_command_lines(command, linker_folder):
    command("train corpus.jsonl --recipe tiny.toml --seed 3 --threads 1 -o model")
    assert weights("model") == weights(linker_folder)
    assert sorted(file.name for file in Path("model").iterdir()) == sorted(
        file.name for file in linker_folder.iterdir()
    )
    predicted = map(tlink.load(linker_folder).predict, tlink.read("corpus.jsonl"))
    assert tlink.evaluate("corpus.jsonl", predicted, include="TLINK")["TLINK"]["f1"] > 0.9


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_other_keywords_equal_their_flags(command):
    settings = {"schedule.max_epochs": 1, "skip_gram.pretrain_epochs": 1, "encoder.units": 8}
    notes = list(tlink.read("corpus.jsonl"))
    tlink.train(notes, "teacher", recipe="end-to-end", settings=settings, dev=notes[:4], threads=1)
    archive = "data/examples/notes.csv"
    model = tlink.train(notes, "ours", settings=settings, dev=notes, unlabeled=archive, teachers="teacher", threads=1)
    flags = " ".join(f"--set {key}={value}" for key, value in settings.items())
    command(
        f"train corpus.jsonl {flags} --dev corpus.jsonl --unlabeled {archive} --teacher teacher --threads 1 -o theirs"
    )
    assert weights("ours") == weights("theirs")
    assert "2024-05-03" in [entity.properties.get("Value") for entity in model.extract("On 3 May 2024.").entities]


def test_ctrl_c_stops_it_and_the_same_call_goes_on(caplog, monkeypatch):
    epochs = []

    def interrupt(record):
        if "validation" in record.getMessage():
            epochs.append(int(re.search(r"epoch (\d+)", record.getMessage())[1]))
            signal.raise_signal(signal.SIGINT)

    caplog.set_level(logging.INFO, "tlink")
    monkeypatch.setattr(logging.getLogger("tlink"), "filters", [interrupt])
    endless = {"schedule.min_epochs": 100_000, "schedule.max_epochs": 100_000}
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            tlink.train("corpus.jsonl", "model", recipe="tiny.toml", settings=endless, threads=1)
        assert (Path("model").exists(), Path("model.partial").exists()) == (False, True)
    assert epochs[0] == 1 < epochs[1]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"output": "data"}, FileExistsError, "data"),
        ({"documents": []}, ValueError, "document|note"),
        ({"settings": {"encoder.unit": 3}}, ValueError, "units"),
        ({"recipe": "no-such"}, ValueError, "no-such"),
        ({"seed": -1}, ValueError, "seed"),
        ({"teachers": "data"}, ValueError, "unlabeled="),
    ],
)
def test_bad_options_raise_ordinary_exceptions(options, error, message):
    with pytest.raises(error, match=message):
        tlink.train(**{"documents": "corpus.jsonl", "output": "model", "recipe": "tiny.toml", **options})
    assert not Path("model").exists()
