"""The recording format, masking, and the bug-report bundle."""
