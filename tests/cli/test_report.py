"""`report`, `compare` and `explain`, run as a script runs them."""

import gzip
import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.logs import FAILS_ON_OPENGL, PARTLY_ON_GPU, Line, as_text, replacing, timings, xnnpack

WORKS = [*PARTLY_ON_GPU, *timings(*[20, 21] * 20)]


def litetop(*args, stdin=b""):
    done = subprocess.run([sys.executable, "-m", "litetop.cli", *args], input=stdin, capture_output=True)
    return done.returncode, done.stdout.decode(), done.stderr.decode()


def saved(lines, name="app.log"):
    Path(name).write_text(as_text(lines), "utf-8")
    return name


def zipped(**members):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(f"{name}.txt", text)
    return data.getvalue()


def test_the_json_has_the_keys_that_scripts_rely_on():
    status, out, _ = litetop("report", saved(FAILS_ON_OPENGL), "--json")
    report = json.loads(out)
    assert (status, report["schema"], report["benchmarks"], report["timings"]) == (0, 1, [], [])
    assert report["runs"][0].items() >= {"id": 1, "pid": 4321, "runs_on": None, "coverage": None}.items()
    attempt = {"run": 1, "delegate": "gpu", "outcome": "failed", "confirmed": True, "backend": "opengl"}
    counts = {
        "backend_fallback": True,
        "nodes_delegated": 40,
        "nodes_total": 40,
        "partitions": 1,
        "kernels": 0,
    }
    assert report["attempts"][0].items() >= (attempt | counts | {"unsupported_ops": []}).items()
    assert (
        report["causes"][0].items() >= {"id": "gl-shader-missing", "severity": "error", "lines": [7]}.items()
    )


@pytest.mark.parametrize(
    "pack",
    [
        lambda text: text.encode(),
        lambda text: gzip.compress(text[:300].encode()) + gzip.compress(text[300:].encode()),
        lambda text: zipped(main_entry="report-1.txt", version="2.0", **{"report-1": text}),
        lambda text: zipped(logcat=text),
    ],
)
def test_packed_logs_read_the_same_from_a_file_and_a_pipe(pack):
    expected = litetop("report", saved(WORKS), "--json")
    Path("packed").write_bytes(data := pack(as_text(WORKS)))
    assert litetop("report", "packed", "--json") == litetop("report", "-", "--json", stdin=data) == expected


def test_a_cut_gzip_is_read_up_to_the_cut():
    status, out, err = litetop("report", "-", "--json", stdin=gzip.compress(as_text(WORKS).encode())[:-12])
    assert (status, json.loads(out)["runs"][0]["runs_on"]) == (0, "gpu")
    assert "cut short" in err


@pytest.mark.parametrize(
    ("data", "named"),
    [
        (b"\x1c\0\0\0TFL3" + bytes(99), "a TFLite model"),
        (b"\x89PNG\r\n\x1a\n" + bytes(99), "a PNG picture"),
        (bytes(99), "binary data"),
        (zipped(one="a", two="b"), "2 logs"),
        (zipped(one="a" * 99)[:40], "cannot read the zip"),
        (zipped(bomb=" " * (200 << 20)), "the limit"),
        (b"\x1f\x8b" + b"x" * 99, "damaged gzip"),
    ],
    ids=range(7),
)
def test_what_is_not_a_log_is_named_in_one_line(data, named):
    status, out, err = litetop("report", "-", "--json", stdin=data)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert named in err


def test_a_log_with_nothing_about_tflite_says_so():
    status, out, _ = litetop("report", "-", stdin=b"I/Wifi( 7): scanning\n")
    assert (status, out.startswith("No TFLite or LiteRT line")) == (0, True)


@pytest.mark.parametrize(
    ("lines", "gate", "reason"),
    [
        (WORKS, "--require gpu --min-coverage 85% --max-partitions 2 --max-p95 21ms", None),
        (WORKS, "--min-coverage 0.9", "coverage is 87%, under 90%"),
        (WORKS, "--max-partitions 1", "2 partitions, over 1"),
        (WORKS, "--max-p95 20", "is 21.0 ms, over 20.0 ms"),
        (PARTLY_ON_GPU, "--max-p95 20", "no timings"),
        ([Line(replacing(9, 9))], "--require gpu", "unconfirmed"),
        (PARTLY_ON_GPU[:2], "--require gpu", "does not say where"),
        ([Line("hello", tag="App")], "--require gpu", "no run"),
        (FAILS_ON_OPENGL, "--require gpu", "no shader"),
        ([*FAILS_ON_OPENGL, Line(replacing(30, 40)), *timings(1)], "--require gpu", None),
        ([*FAILS_ON_OPENGL, *WORKS[2:]], "--require gpu", "run 1: GPU fell back"),
        ([Line(xnnpack(5, 5)), *timings(1), *WORKS[2:]], "--require gpu", "run 1: it runs on the CPU"),
        ([Line(xnnpack(5, 5)), *timings(1), *WORKS[2:]], "--require gpu --last", None),
    ],
)
def test_gates(lines, gate, reason):
    status, out, err = litetop("report", saved(lines), "--json", *gate.split())
    assert (status, json.loads(out)["gates"]["passed"]) == ((1, False) if reason else (0, True))
    assert reason in err if reason else not err


def test_log_text_is_never_markup_or_an_escape():
    hostile = Line("TfLiteGpuDelegate Init: [bold red]x[/] \x1b]0;title\x07 [/nope]", "E")
    status, out, _ = litetop("report", saved([hostile]))
    assert (status, "[bold red]x[/]" in out, "\x1b" in out) == (0, True, False)


def test_a_closed_pipe_is_no_traceback():
    command = [sys.executable, "-m", "litetop.cli", "report", saved(WORKS), "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        child.stdout.close()
        assert (child.stderr.read(), child.wait()) == (b"", 141)


def test_a_users_pattern_adds_a_series_and_the_projects_package_hides_no_file():
    Path("litetop.toml").write_text("package = 'com.mine'\ntiming-patterns = ['step=(?P<us>\\d+)']\n")
    _, out, _ = litetop("report", saved([*PARTLY_ON_GPU, Line("step=40", tag="App")]), "--json")
    assert [(timing["name"], timing["p50_us"]) for timing in json.loads(out)["timings"]] == [("step", 40)]


def test_compare_says_what_moved():
    better = [Line(replacing(70, 70, partitions=1)), *PARTLY_ON_GPU[4:6], *timings(*[10, 11] * 20)]
    comparison = json.loads(litetop("compare", saved(WORKS, "a"), saved(better, "b"), "--json")[1])
    assert (comparison["latency"]["direction"], comparison["newly_accepted"]) == (
        "faster",
        ["GATHER_ND", "Decode"],
    )
    assert {"label": "Coverage", "before": "87%", "after": "100%", "judgement": "better"} in comparison[
        "changes"
    ]


def test_compare_explains_opencl_in_the_benchmark_and_opengl_in_the_app():
    status, out, _ = litetop("compare", saved(WORKS, "a"), saved(FAILS_ON_OPENGL, "b"))
    assert (status, "One run got OpenCL and the other OpenGL" in out, "uses-native-library" in out) == (
        0,
        True,
        True,
    )


def test_explain_prints_a_cause_or_the_nearest_id():
    status, out, _ = litetop("explain", "opencl-unavailable")
    assert (status, "uses-native-library" in out) == (0, True)
    status, _, err = litetop("explain", "dynamic-tensor")
    assert (status, "'dynamic-tensors'" in err) == (2, True)


@pytest.mark.parametrize("args", [["--help"], ["report", "app.log"], ["report", "app.log", "--json"]])
def test_headless_commands_import_nothing_heavy(args):
    saved(WORKS)
    command = [sys.executable, "-X", "importtime", "-m", "litetop.cli", *args]
    listing = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in listing.splitlines()}
    assert "click" in imported
    assert not imported & {"textual", "adbutils", "numpy", "ai_edge_litert"}


def test_markdown_masks_a_secret_before_it_clips_the_line():
    # The verdict quotes the first 200 characters, which end inside the address.
    log = f"E/tflite (7): TfLiteGpuDelegate Init: {'x ' * 82}someone@example.com in com.acme.app"
    status, text, _ = litetop("report", "-", "--markdown", stdin=log.encode())
    assert (status, "MASKED_EMAIL" in text, "someone" in text) == (0, True, False)


def test_markdown_can_mask_the_package():
    log = b"2021-03-04 10:11:12.345 7-7/com.acme.app I/tflite: Created 1 GPU delegate kernels."
    plain, masked = (
        litetop("report", "-", "--markdown", *more, stdin=log)[1] for more in ([], ["--mask-package"])
    )
    assert ("acme" in plain, "acme" in masked, "On GPU" in masked) == (True, False, True)
