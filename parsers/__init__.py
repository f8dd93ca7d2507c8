"""Bytes to log records, and records to typed events."""
