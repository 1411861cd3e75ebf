"""Recorded runs: their keys, their records and the runner."""
