"""Scores of predicted documents against annotated ones."""
