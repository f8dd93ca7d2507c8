"""Turns the many file events of a save into one version of the whole model.

An event only says "look again". A save is over when the file has stood still, its writer has closed it
(which only Linux tells) and it reads as a whole model. The less of that holds, the longer we wait.
"""

import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from watchdog.events import FileSystemEvent, FileSystemEventHandler
from watchdog.observers import Observer

from .versions import Version, copy_version

POLL_SECONDS = 0.5
"""Finds what no event announces: a folder made again, or a save on a network drive."""
DELAY_SECONDS = 2.0


class Patience(NamedTuple):
    """For how many seconds a file must stand still before it counts as saved."""

    whole: float = 0.03
    whole_but_open: float = 5.0
    broken: float = 4.0
    broken_and_open: float = 600.0
    """`open(path, "wb").write(converter.convert())` holds an empty file for the whole conversion."""

    def needed(self, *, broken: bool, writing: bool) -> float:
        if broken:
            return self.broken_and_open if writing else self.broken
        return self.whole_but_open if writing else self.whole


PATIENCE = Patience()


class _Stamp(NamedTuple):
    inode: int
    size: int
    modified_ns: int
    changed_ns: int


class ModelWatcher(FileSystemEventHandler):
    """Calls `on_save` for the file as it is now and after each save that changes its bytes.

    The callee owns the version, and discards it. `on_delay` hears once of a writer that takes its time.
    Both are called from the watcher's own thread.
    """

    def __init__(
        self,
        path: Path,
        folder: Path,
        on_save: Callable[[Version], None],
        on_delay: Callable[[], None],
        patience: Patience = PATIENCE,
    ) -> None:
        # Absolute, since the folder that is deleted and made again may be the working directory.
        self._given, self._path = path, path.absolute()
        self._folder, self._patience = folder, patience
        self._on_save, self._on_delay = on_save, on_delay
        self._observer = Observer()
        self._thread = threading.Thread(target=self._run, name="ModelWatcher", daemon=True)
        self._wake = threading.Event()
        self._stopped = False
        self._names: set[str] = set()
        self._watched: dict[Path, int | None] = {}
        self._handles = 0
        self._unclosed = False
        self._delay_told = False
        self._touched = False
        self._stamp = _stamp(path)
        age = time.time() - self._stamp.modified_ns / 1e9 if self._stamp else 0
        self._still_since = time.monotonic() - max(age, 0)
        self._settled = False
        self._candidate: Version | None = None
        self._sha256: str | None = None

    def start(self) -> None:
        self._observer.start()
        self._thread.start()

    def stop(self) -> None:
        self._stopped = True
        self._wake.set()
        self._thread.join()
        self._observer.stop()
        self._observer.join()

    def on_any_event(self, event: FileSystemEvent) -> None:
        source, destination = os.fsdecode(event.src_path), os.fsdecode(event.dest_path)
        kind = event.event_type
        if event.is_directory:
            if kind in ("deleted", "moved") and Path(source) in self._watched:
                self._watched = {}  # its successor may well get the same inode
            return
        if source not in self._names and destination not in self._names:
            return
        if kind == "opened":
            self._handles += 1
        elif kind == "closed_no_write":
            self._handles = max(self._handles - 1, 0)
        else:
            self._touched = True
            self._unclosed = kind in ("created", "modified")
            if not self._unclosed:
                self._handles = 0
            self._wake.set()

    @property
    def _writing(self) -> bool:
        """A chmod is `modified` too, but comes with no handle open."""
        return self._unclosed and self._handles > 0

    def _run(self) -> None:
        while not self._stopped:
            self._wake.clear()
            self._watch_folders()
            self._wake.wait(min(self._look(), POLL_SECONDS))

    def _watch_folders(self) -> None:
        """Both ends of a symlink, since a save may replace either."""
        ends = {
            Path(os.path.realpath(self._path.parent)) / self._path.name,
            Path(os.path.realpath(self._path)),
        }
        self._names = set(map(str, ends))
        folders = {end.parent: (stamp := _stamp(end.parent)) and stamp.inode for end in ends}
        if folders != self._watched:
            self._observer.unschedule_all()
            self._watched = folders
            for folder in folders:
                with suppress(OSError):  # gone, or out of inotify watches: polling still works
                    self._observer.schedule(self, str(folder))

    def _look(self) -> float:
        """Returns how soon to look again."""
        stamp = _stamp(self._path)
        if self._touched or stamp != self._stamp:
            self._touched, self._settled = False, False
            self._stamp, self._still_since = stamp, time.monotonic()
            self._drop_candidate()
        if self._settled or stamp is None:
            return POLL_SECONDS
        if self._writing and not self._delay_told and time.monotonic() - self._still_since > DELAY_SECONDS:
            self._delay_told = True
            self._on_delay()
        if (wait := self._time_left(broken=False)) > 0:
            return wait
        version = self._candidate = self._candidate or copy_version(self._given, self._folder, self._path)
        if self._touched or _stamp(self._path) != stamp:
            return 0
        if (wait := self._time_left(broken=version.problem is not None)) > 0:
            if not version.file.sha256:
                self._drop_candidate()  # Windows denies a read for as long as the writer has the file
            return wait
        self._settled, self._delay_told = True, False
        if version.file.sha256 != self._sha256:
            self._sha256, self._candidate = version.file.sha256, None
            self._on_save(version)
        self._drop_candidate()
        return POLL_SECONDS

    def _time_left(self, *, broken: bool) -> float:
        needed = self._patience.needed(broken=broken, writing=self._writing)
        return self._still_since + needed - time.monotonic()

    def _drop_candidate(self) -> None:
        if self._candidate:
            self._candidate.discard()
            self._candidate = None


def _stamp(path: Path) -> _Stamp | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return _Stamp(status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
