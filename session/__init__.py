"""Joins sources on their own threads to one analysis."""
