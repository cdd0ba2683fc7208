"""`tlink serve` against schemathesis, which holds it to its own OpenAPI description."""

import subprocess
import sys

import pytest

pytest.importorskip("schemathesis", reason="needs schemathesis")

TOKEN = "open-sesame-for-a-test"


@pytest.fixture
def environment(environment):
    return {**environment, "NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}


@pytest.mark.parametrize("has_token", [False, True])
def test_schemathesis_finds_no_fault(environment, has_token):
    # One run has the model and one the rules.
    flags = ["--no-model", "--terms=data/examples/terms.csv"] * has_token
    serve = [sys.executable, "-m", "tlink", "serve", "--port=0", *flags]
    variables = {**environment, "TLINK_TOKEN": TOKEN} if has_token else environment
    with subprocess.Popen(serve, env=variables, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as service:
        try:
            address = service.stdout.readline().strip().removeprefix("listening on ")
            assert address.startswith("http://127.0.0.1:"), service.stderr.read()
            check = [sys.executable, "-c", "from schemathesis.cli import schemathesis; schemathesis()", "run"]
            check += [f"{address}/openapi.json", "--checks=all", "--seed=1", "--max-examples=50", "--no-shrink"]
            check += ["--generation-database=none", "--suppress-health-check=too_slow", "--no-color"]
            check += [f"--header=Authorization: Bearer {TOKEN}"] * has_token
            done = subprocess.run(
                check, env=environment, capture_output=True, encoding="utf-8", timeout=300, check=False
            )
        finally:
            service.terminate()
        log = service.stderr.read()
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Tested: 4" in done.stdout
    # A panic within an array is answered with 200, and shows only here.
    assert (service.returncode, log) == (0, "finishing the requests in hand\n")
