"""Experiments as sets of runs, each computed once and recorded."""
