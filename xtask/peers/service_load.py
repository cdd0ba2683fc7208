"""Times `tlink serve` under many clients against `tlink extract` on the same notes, and watches its memory.

Each request has one note. The clients share the machine with the service, so their own work counts against it.
"""

import argparse
import hashlib
import http.client
import itertools
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
READY = "listening on http://"
# The shares of the notes after which memory is read.
EARLY, LATE = 0.2, 1.0


def make_notes(tlink: Path, source: Path, count: int) -> list[bytes]:
    lines = subprocess.check_output([tlink, "convert", source, "--to=jsonl", "-o", "-", "-q"]).splitlines()
    texts = itertools.islice(itertools.cycle([json.loads(line)["text"] for line in lines]), count)
    notes = ({"id": f"n{number}", "text": text, "date": "2024-05-10"} for number, text in enumerate(texts))
    return [json.dumps(note).encode() + b"\n" for note in notes]


def digest(result: bytes) -> bytes:
    return hashlib.sha256(result.rstrip()).digest()


def time_command(tlink: Path, notes: list[bytes], threads: int) -> tuple[float, list[bytes]]:
    """The seconds from JSON Lines to JSON Lines, and each result's digest."""
    with tempfile.TemporaryDirectory() as folder:
        given, found = Path(folder, "notes.jsonl"), Path(folder, "results.jsonl")
        given.write_bytes(b"".join(notes))
        start = time.perf_counter()
        subprocess.run([tlink, "extract", given, "-o", found, f"--threads={threads}", "-q"], check=True)
        seconds = time.perf_counter() - start
        with found.open("rb") as results:
            return seconds, [digest(result) for result in results]


def megabytes(process: int) -> float:
    """The process's resident memory."""
    status = Path(f"/proc/{process}/status")
    if status.exists():
        return int(status.read_text().partition("VmRSS:")[2].split()[0]) / 1024
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(process)])) / 1024


def time_service(
    tlink: Path, notes: list[bytes], threads: int, clients: int
) -> tuple[float, list[bytes | None], list[float]]:
    """The same, with None for a request that was lost, and the memory early and late. Both times include starting."""
    marks = [max(round(share * len(notes)), 1) - 1 for share in (EARLY, LATE)]
    memory: dict[int, float] = {}
    own = threading.local()
    serve = [str(tlink), "serve", "--port=0", f"--threads={threads}", "-q"]
    variables = {name: value for name, value in os.environ.items() if name != "TLINK_TOKEN"}
    start = time.perf_counter()
    with subprocess.Popen(serve, env=variables, stdout=subprocess.PIPE, text=True) as service:
        assert service.stdout is not None
        line = service.stdout.readline().strip()

        def ask(number: int) -> bytes | None:
            if not hasattr(own, "connection"):
                own.connection = http.client.HTTPConnection(line.removeprefix(READY), timeout=300)
            try:
                own.connection.request("POST", "/extract", notes[number], {"Content-Type": "application/json"})
                response = own.connection.getresponse()
                body = response.read()
                return digest(body) if response.status == 200 else None
            except (OSError, http.client.HTTPException):
                own.connection.close()
                return None
            finally:
                if number in marks:
                    memory[number] = megabytes(service.pid)

        try:
            if not line.startswith(READY):
                sys.exit("the service did not start")
            with ThreadPoolExecutor(clients) as pool:
                results = list(pool.map(ask, range(len(notes))))
            seconds = time.perf_counter() - start
        finally:
            service.terminate()
    return seconds, results, [memory[mark] for mark in marks]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tlink", type=Path, default=ROOT / "target/release/tlink", help="the program to time")
    parser.add_argument("--notes", type=int, default=5_000, help="how many (default: %(default)s)")
    parser.add_argument("--clients", type=int, default=32, help="at once (default: %(default)s)")
    parser.add_argument("--threads", type=int, default=os.cpu_count(), help="for each side (default: all)")
    parser.add_argument("--source", type=Path, default=ROOT / "data/sample", help="notes to repeat (default: sample)")
    arguments = parser.parse_args()
    if min(arguments.notes, arguments.clients, arguments.threads) < 1:
        parser.error("there must be at least one note, client and thread")
    notes = make_notes(arguments.tlink, arguments.source, arguments.notes)
    plain, expected = time_command(arguments.tlink, notes, arguments.threads)
    served, results, (early, late) = time_service(arguments.tlink, notes, arguments.threads, arguments.clients)
    lost = results.count(None)
    different = sum(result not in (None, wanted) for result, wanted in zip(results, expected, strict=True))

    print(f"{len(notes):,} notes of {sum(map(len, notes)) / len(notes):,.0f} bytes, on {arguments.threads} threads")
    print(f"tlink extract: {len(notes) / plain:,.1f} notes a second")
    print(f"tlink serve, {arguments.clients} clients: {(len(notes) - lost) / served:,.1f} notes a second")
    print(f"the service keeps {(len(notes) - lost) / len(notes) * plain / served:.0%} of the command's rate")
    print(f"its memory: {early:,.0f} MiB after {EARLY:.0%} of the notes, and {late:,.0f} MiB at the end")
    print(f"requests lost: {lost}; results unlike the command's: {different}")
    if lost or different:
        sys.exit(1)


if __name__ == "__main__":
    main()
