"""Everything that speaks adb: the log stream, facts, vitals, checks and pushes."""

import os

# adbutils parses this variable as it is imported, and a bad value would end in its traceback.
_port = os.environ.pop("ANDROID_ADB_SERVER_PORT", None)
try:
    import adbutils  # noqa: F401
finally:
    if _port is not None:
        os.environ["ANDROID_ADB_SERVER_PORT"] = _port
