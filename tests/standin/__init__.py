"""A stand-in phone that the real adb server connects to over loopback."""
