"""`am`, `cmd` and `run-as`, and a developer's app that loads its model from a file."""

import hashlib
import threading

from tests.standin.benchmark_runtime import LoadedModel
from tests.standin.transport import in_background

PACKAGE = "com.example.camera"
RELOAD = "com.example.camera.RELOAD_MODEL"


class ActivityManager:
    def __init__(self, phone):
        self._phone = phone
        self.activities = {}
        """By package: a function of the new pid, the intent's extras, and an event set at its death."""
        self.receivers = {}
        """By action: a function of nothing."""
        self.other_launchers = []
        """Classes that a library has added to the launcher."""
        self.started = []
        self._deaths = {}
        phone.shell.install("am", self._am)
        phone.shell.install("run-as", self._run_as)
        if phone.api >= 24:
            phone.shell.install("cmd", self._cmd)
        else:
            phone.shell.install("monkey", self._monkey)

    def start(self, package, extras=None):
        self._deaths[package] = threading.Event()
        self.activities[package](self._phone.start_process(package), extras, self._deaths[package])

    def force_stop(self, package):
        if package in self._deaths:
            self._deaths.pop(package).set()
        for pid in [pid for pid, name in self._phone.processes.items() if name == package]:
            self._phone.end_process(pid)

    def _am(self, call):
        verb, *args = call.args
        if verb == "force-stop":
            return self.force_stop(args[0])
        if verb == "broadcast":
            self.receivers.get(args[args.index("-a") + 1], lambda: None)()
            return call.print("Broadcast completed: result=0")
        component = args[args.index("-n") + 1]
        package = component.partition("/")[0]
        if package not in self.activities:
            return call.fail(f"Error: Activity class {{{component}}} does not exist.", status=0)
        self.started.append(component)
        if "-S" in args:
            self.force_stop(package)
        self.start(package, {args[n + 1]: args[n + 2] for n, word in enumerate(args) if word == "--es"})
        return call.print(f"Starting: Intent {{ cmp={component} }}")

    def _cmd(self, call):
        package = call.args[-1]
        components = [f"{package}/{name}" for name in (*self.other_launchers, ".Main$Camera")]
        if "resolve-activity" in call.args and self.other_launchers:
            components = ["android/com.android.internal.app.ResolverActivity"]
        found = "\n".join(f"priority=0 preferredOrder=0 isDefault=true\n{name}" for name in components)
        call.print(found if package in self.activities else "No activity found")

    def _monkey(self, call):
        self.start(call.args[1])
        call.print("Events injected: 1")

    def _run_as(self, call):
        package, *words = call.args
        if package not in self._phone.packages:
            return call.fail(f"run-as: unknown package: {package}")
        if not self._phone.packages[package].debuggable:
            return call.fail(f"run-as: package not debuggable: {package}")
        return call.run(words, self._phone.path(f"/data/data/{package}"))


def activity_manager(phone):
    if not hasattr(phone, "activity_manager"):
        phone.activity_manager = ActivityManager(phone)
    return phone.activity_manager


class ModelApp:
    """It loads `path` when started or sent RELOAD, and logs the times of a few real inferences."""

    def __init__(self, phone, path=f"/data/data/{PACKAGE}/files/model.tflite", inferences=30, **details):
        self.path = path
        self.loaded = []
        """The SHA-256 of each file that it loaded."""
        self._phone, self._inferences = phone, inferences
        self._process = None
        phone.add_package(PACKAGE, **details)
        manager = activity_manager(phone)
        manager.activities[PACKAGE] = self._start
        manager.receivers[RELOAD] = self._reload

    def _start(self, pid, _extras, ended):
        self._process = pid, ended
        self._reload()

    def _reload(self):
        if self._process and self._phone.path(self.path).exists():
            in_background(self._load, *self._process)

    def _load(self, pid, ended):
        file = self._phone.path(self.path)
        model = LoadedModel(file)
        self.loaded.append(hashlib.sha256(file.read_bytes()).hexdigest())
        lines, taken = model.gpu_lines()
        lines = [("I", "Created TensorFlow Lite delegate for GPU."), *lines]
        if taken:
            lines += [("I", "Initialized OpenCL-based API."), ("I", "Created 1 GPU delegate kernels.")]
        for level, text in lines:
            self._phone.log(text, pid=pid, level=level.replace("V", "I"))
        for _ in range(self._inferences if taken else 0):
            if ended.wait(0.01) or self._phone.closed:
                return
            microseconds = model.infer()
            self._phone.trace_inference(pid, microseconds / 1e6)
            self._phone.log(f"Inference time: {microseconds / 1000:.3f} ms", pid=pid, tag="Classifier")
