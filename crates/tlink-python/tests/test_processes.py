"""Threads, Ctrl-C, pickles and other processes."""

import multiprocessing
import os
import pickle
import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import tlink

TEXTS = [f"She had biopsy during laparotomy on {day} May 2024. No fever." for day in range(1, 7)]
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX")


def everything(model):
    """Uses each of the extension's pools."""
    notes = [model.extract(" ".join(TEXTS) * 40), *model.extract_many(TEXTS)]
    scores = tlink.evaluate("corpus.jsonl", map(model.predict, tlink.read("corpus.jsonl")))
    return notes, scores, tlink.event_rows(notes[1:])


@pytest.mark.parametrize("call", ["model.extract(text)", "list(model.extract_many([text]))", "model.predict(note)"])
def test_the_gil_is_released(model, call):
    names = {"model": model, "text": TEXTS[0], "note": model.extract(TEXTS[0])}
    go, ran, interval = threading.Event(), threading.Event(), sys.getswitchinterval()
    other = threading.Thread(target=lambda: go.wait() and ran.set())
    # From here on the other thread runs only if this one lets go of the GIL.
    sys.setswitchinterval(1000)
    try:
        other.start()
        go.set()
        assert any(eval(call, names) and ran.is_set() for _ in range(2000))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_threads_share_a_model(model):
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(model.extract, TEXTS * 4)) == [model.extract(text) for text in TEXTS] * 4


@posix
@pytest.mark.parametrize(
    "arguments",
    [
        ["-c", "import tlink; tlink.load(terms='pipe.csv')"],
        ["-c", "import tlink; list(tlink.load().extract_many(tlink.read('pipe.csv')))"],
        ["-m", "tlink", "extract", "pipe.csv"],
    ],
    ids=["load", "extract_many", "command"],
)
def test_ctrl_c_ends_a_call_that_would_never_return(environment, arguments):
    os.mkfifo("pipe.csv")
    process = subprocess.Popen([sys.executable, *arguments], env=environment, stderr=subprocess.DEVNULL)
    # This opens only once the extension is at the other end.
    with open("pipe.csv", "w"):
        process.send_signal(signal.SIGINT)
        assert process.wait(120) == -signal.SIGINT


@posix
def test_a_model_still_works_after_ctrl_c(model):
    with pytest.raises(KeyboardInterrupt):
        for _ in model.extract_many(iter(lambda: TEXTS[0], None)):
            signal.raise_signal(signal.SIGINT)
    assert [note.text for note in model.extract_many(TEXTS)] == TEXTS


def test_a_pickle_holds_the_model_and_its_rules(python, linker_folder):
    shutil.copytree(linker_folder, "model")
    Path("terms.csv").write_text("concept,term\nbiopsy,biopsy\nsurgery,laparotomy\n")
    Path("cues.txt").write_text("[negated list]\nzilch\n")
    model = tlink.load("model", terms="terms.csv", cues="cues.txt", threshold=0.2)
    text = "She had biopsy during laparotomy. Zilch biopsy."
    note = model.extract(text)
    assert note.relations and note.entities[-1].properties["Polarity"] == "NEG"
    shutil.rmtree("model")
    os.remove("terms.csv")
    os.remove("cues.txt")
    Path("pickle").write_bytes(pickle.dumps((model, note)))
    check = "import pickle; model, note = pickle.load(open('pickle', 'rb')); print(model.extract(note.text) == note)"
    assert python("-c", check) == "True\n"


@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
@pytest.mark.parametrize("method", [pytest.param("fork", marks=posix), "spawn"])
def test_multiprocessing_after_the_parent_has_used_its_threads(model, linker, method):
    expected = [everything(model), everything(linker)]
    with multiprocessing.get_context(method).Pool(2) as pool:
        assert pool.map_async(everything, [model, linker]).get(120) == expected
        assert pool.map_async(model.extract, TEXTS).get(120) == [model.extract(text) for text in TEXTS]


@posix
@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_a_forked_child_inherits_a_model_but_not_an_iterator(model):
    expected, notes = model.extract(TEXTS[0]), tlink.read("corpus.jsonl")

    def child():
        assert model.extract(TEXTS[0]) == expected
        with pytest.raises(RuntimeError, match="forked"):
            next(notes)

    process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
    process.start()
    process.join(120)
    assert process.exitcode == 0
