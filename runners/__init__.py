"""Watching a model file and running it."""
