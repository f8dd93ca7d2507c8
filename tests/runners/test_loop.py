import threading

from litetop.runners.demo import Demo
from litetop.runners.options import RunOptions
from tests.runners.support import sample, sha256
from tests.waiting import wait_for


class GatedRunner:
    """Each run lasts until the gate is open."""

    target = "host"

    def __init__(self):
        self.gate, self.copies, self.closed = threading.Event(), [], False

    def run(self, job):
        job.start()
        self.copies.append(job.version.copy)
        with job.timed():
            while not self.gate.is_set():
                job.pause(0.01)

    def close(self):
        self.closed = True


def test_a_save_cancels_the_run_and_quitting_removes_every_copy(start):
    runner = GatedRunner()
    bench = start(runner)
    wait_for(lambda: runner.copies)
    bench.save(sample("refused-op"))
    wait_for(lambda: len(runner.copies) == 2)
    assert not runner.copies[0].exists()
    runner.gate.set()
    assert bench.result().job.model.sha256 == sha256(sample("refused-op"))
    assert [run.ended.status for run in bench.runs] == ["cancelled", "ok"]
    bench.close()
    assert runner.closed
    assert not runner.copies[1].parent.parent.exists()


def test_a_hung_run_times_out_and_the_key_runs_the_same_bytes_again(start):
    runner = GatedRunner()
    bench = start(runner, RunOptions(timeout=0.1))
    hung = bench.result()
    assert (hung.ended.status, hung.failed) == ("timeout", True)
    runner.gate.set()
    bench.loop.rerun()
    assert bench.result().ended.status == "ok"


def test_a_broken_model_is_a_failed_row_and_watching_goes_on(start):
    runner = GatedRunner()
    runner.gate.set()
    bench = start(runner)
    bench.result()
    bench.save(sample("clean")[:1000])
    broken = bench.result()
    assert broken.failed
    assert "cut short" in broken.ended.reason
    bench.save(sample("clean"))
    assert bench.result().ended.status == "ok"


def test_a_baseline_runs_first_and_only_it_is_pinned(start, tmp_path):
    runner, old = GatedRunner(), tmp_path / "old.tflite"
    old.write_bytes(sample("refused-op"))
    runner.gate.set()
    runs = start(runner, baseline=old).round()
    assert [(run.job.model.sha256, run.job.baseline) for run in runs] == [
        (sha256(sample("refused-op")), True),
        (sha256(sample("clean")), False),
    ]


def test_the_watched_model_as_baseline_pins_its_first_run(start, model):
    runner = GatedRunner()
    runner.gate.set()
    bench = start(runner, baseline=model)
    assert bench.result().job.baseline
    bench.loop.rerun()
    assert not bench.result().job.baseline


def test_the_demo_saves_each_variant_in_turn():
    with Demo() as demo:
        for variant in ("refused-op", "dynamic-tensors", "clean"):
            assert demo.next_variant() == variant
            assert demo.path.read_bytes() == sample(variant)
    assert not demo.path.parent.exists()
