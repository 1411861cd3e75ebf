"""Faster ways to take the training step of `Network`: derived by hand in `cpu`, and replayed as a graph in `cuda`."""
