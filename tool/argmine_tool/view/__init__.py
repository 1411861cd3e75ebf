"""Drawings of an argument graph: HTML, SVG and a tree for the terminal."""
