"""The tool's commands, which `argmine_papers.cli` offers after its own."""

from argmine_tool.cli import convert, evaluate, parse, train

COMMANDS = (parse, train, convert, evaluate)
