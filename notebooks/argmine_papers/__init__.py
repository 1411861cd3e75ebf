"""The experiments behind the notebooks: both papers' runs, claims and figures, the runner, and the benchmarks."""
