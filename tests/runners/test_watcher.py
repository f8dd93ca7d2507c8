import os
import queue
import shutil
import sys
import threading
import time
from pathlib import Path

import pytest

from litetop.runners.watcher import ModelWatcher, Patience
from tests.runners.support import sample, sha256

PAUSE = 0.25
"""A writer's pause: well over the patience for a whole file, and well under that for a cut one."""
needs_inotify = pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells that a file is open")


class Watch:
    def __init__(self, path, folder, patience):
        self.path, self._versions = path, queue.SimpleQueue()
        self.delayed = threading.Event()
        self.watcher = ModelWatcher(path, folder, self._versions.put, self.delayed.set, patience)
        self.watcher.start()

    def next(self):
        return self._versions.get(timeout=60)

    def expect_only(self, data):
        """A later save shows that nothing came in between."""
        version = self.next()
        assert (version.file.sha256, version.copy.read_bytes()) == (sha256(data), data)
        self.path.write_bytes(sample("dynamic-tensors"))
        assert self.next().file.sha256 == sha256(sample("dynamic-tensors"))


@pytest.fixture
def watch(tmp_path_factory):
    watches = []

    def begin(path, broken=30):
        watches.append(Watch(path, tmp_path_factory.mktemp("copies"), Patience(broken=broken)))
        assert watches[-1].next().file.sha256 == sha256(sample("clean"))
        return watches[-1]

    yield begin
    for each in watches:
        each.watcher.stop()


def in_place(path, data):
    path.write_bytes(data)


def by_rename(path, data):
    path.with_suffix(".tmp").write_bytes(data)
    path.with_suffix(".tmp").replace(path)


def by_delete_and_create(path, data):
    path.unlink()
    time.sleep(PAUSE)
    path.write_bytes(data)


def by_copy_with_metadata(path, data):
    path.with_suffix(".src").write_bytes(data)
    shutil.copy2(path.with_suffix(".src"), path)


def by_slow_writer(path, data):
    with path.open("wb", buffering=0) as file:
        for part in (b"", data[:100], data[100:-200], data[-200:]):
            file.write(part)
            time.sleep(PAUSE)


def by_appending_writer(path, data):
    path.write_bytes(data[:5000])
    for part in (data[5000:-100], data[-100:]):
        time.sleep(PAUSE)
        with path.open("ab") as file:
            file.write(part)


def by_remaking_the_folder(path, data):
    shutil.rmtree(path.parent)
    path.parent.mkdir()
    path.write_bytes(data)


@pytest.mark.parametrize(
    "save",
    [
        in_place,
        by_rename,
        by_delete_and_create,
        by_copy_with_metadata,
        by_slow_writer,
        by_appending_writer,
        by_remaking_the_folder,
    ],
)
def test_each_kind_of_save_gives_one_whole_version(model, watch, save):
    watching = watch(model)
    save(model, sample("refused-op"))
    watching.expect_only(sample("refused-op"))


@needs_inotify
def test_a_file_held_empty_during_a_conversion_is_not_a_broken_one(model, watch):
    watching = watch(model, broken=1)
    with model.open("wb") as file:
        assert watching.delayed.wait(60)
        file.write(sample("refused-op"))
    watching.expect_only(sample("refused-op"))


@needs_inotify
def test_a_whole_model_is_not_taken_while_its_writer_has_more(model, watch):
    watching = watch(model)
    with model.open("wb", buffering=0) as file:
        file.write(sample("refused-op"))
        time.sleep(PAUSE)
        file.write(b"appended metadata")
    watching.expect_only(sample("refused-op") + b"appended metadata")


def test_the_same_bytes_are_no_new_version(model, watch):
    watching = watch(model)
    model.write_bytes(sample("clean"))
    time.sleep(PAUSE)
    os.utime(model)
    time.sleep(PAUSE)
    model.write_bytes(sample("refused-op"))
    watching.expect_only(sample("refused-op"))


def test_a_symlink_is_followed_and_may_be_pointed_elsewhere(model, watch, tmp_path_factory):
    link, other = tmp_path_factory.mktemp("links") / "latest.tflite", model.with_name("other.tflite")
    link.symlink_to(model)
    watching = watch(link)
    by_rename(model, sample("refused-op"))
    assert watching.next().file.sha256 == sha256(sample("refused-op"))
    other.write_bytes(sample("clean"))
    link.unlink()
    link.symlink_to(other)
    watching.expect_only(sample("clean"))


@pytest.mark.parametrize(
    ("data", "reason"), [(b"", "empty"), (b"<html>not found", "not a .tflite"), (slice(3000), "cut short")]
)
def test_a_file_that_stays_broken_comes_with_its_problem(model, watch, data, reason):
    watching = watch(model, broken=0.2)
    by_rename(model, sample("clean")[data] if isinstance(data, slice) else data)
    problem = watching.next().problem
    assert reason in problem
    assert "the model model.tflite" in problem


def test_a_folder_in_the_model_s_place_is_a_problem_too(model, watch):
    watching = watch(model, broken=0.2)
    model.unlink()
    model.mkdir()
    assert "cannot copy the model" in watching.next().problem


def test_the_working_directory_may_be_deleted_and_made_again(watch, tmp_path, monkeypatch):
    (folder := tmp_path / "out").mkdir()
    (folder / "model.tflite").write_bytes(sample("clean"))
    monkeypatch.chdir(folder)
    watched = watch(Path("model.tflite"))
    shutil.rmtree(folder)
    folder.mkdir()
    (folder / "model.tflite").write_bytes(sample("refused-op"))
    saved = watched.next().file
    assert (saved.path, saved.sha256) == ("model.tflite", sha256(sample("refused-op")))
