"""Argument mining: two papers reproduced, and the tools to do their job on one's own texts."""

from argmine.document import Component, Document, Relation

__version__ = "0.1.0"
