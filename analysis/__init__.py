"""Events to attempts, verdicts, causes and latency statistics. No clock, screen or phone."""
