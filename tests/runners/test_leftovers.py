import os
import subprocess
import sys

from tests.standin.benchmark import Benchmark


def test_the_next_run_removes_what_a_killed_litetop_left_and_spares_a_live_one(standin, model, tmp_path):
    Benchmark(standin).install()
    (scratch := tmp_path / "temporary").mkdir()
    words = [sys.executable, "-m", "litetop.cli", "run", str(model), "--json", "--runs", "2"]
    environment = os.environ | {"TMPDIR": str(scratch)}

    def files():
        return {*scratch.iterdir(), *standin.path("/data/local/tmp").glob("litetop*")}

    def run_once():
        subprocess.run([*words, "--once"], env=environment, capture_output=True, check=True)

    with subprocess.Popen(words, env=environment, stdout=subprocess.PIPE) as first:
        try:
            first.stdout.readline()
            its_own = files()
            run_once()
        finally:
            first.kill()
    assert (files(), len(its_own)) == (its_own, 2)
    run_once()
    assert files() == set()
