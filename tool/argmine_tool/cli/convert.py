"""Convert files, folders or zips to another format."""

import sys
from argparse import ArgumentParser, Namespace

from argmine_tool import columns
from argmine_tool.cli.options import (
    FORMATS,
    SOURCE,
    add_input_options,
    add_output_options,
    input_options,
    output_options,
    print_trees,
    report_errors,
    wants_tree,
)


def add_arguments(command: ArgumentParser) -> None:
    """Declare the command's arguments."""
    command.add_argument("paths", nargs="+", metavar="PATH", help=SOURCE)
    command.add_argument("--to", required=True, metavar="FORMAT", help=FORMATS)
    add_input_options(command)
    add_output_options(command)


def run(options: Namespace) -> int:
    """Convert the good files, and return 1 if there was a bad one."""
    from argmine_tool.io.sources import Sources
    from argmine_tool.io.writing import Output

    format = None if wants_tree(options) else options.to
    with Sources(options.paths, distinct_ids=True, **input_options(options)) as inputs:
        output = Output(options.out, format, inputs=inputs.on_disk, **output_options(options))
        documents = list(inputs)
    report_errors(inputs.errors)
    if format is None:
        print_trees(documents)
    elif documents or not inputs.errors:
        kept = output.choose_columns(columns.names(documents))
        output.check([document.id for document in documents])
        output.write(documents)
        if options.out:
            columns.note_kept(kept, options.out)
            print(f"Wrote {len(documents):,} document(s) to {output.file or options.out}", file=sys.stderr)
    return 1 if inputs.errors else 0
