"""Convert files, folders or zips to another format."""

import sys
from argparse import ArgumentParser, Namespace

from argmine_tool import columns
from argmine_tool.cli import options as shared


def add_arguments(command: ArgumentParser) -> None:
    """Declare the command's arguments."""
    command.add_argument("paths", nargs="+", metavar="PATH", help=shared.SOURCE)
    command.add_argument("--to", required=True, metavar="FORMAT", help=shared.FORMATS)
    shared.add_input_options(command)
    shared.add_output_options(command)


def run(options: Namespace) -> int:
    """Convert the good files, and return 1 if there was a bad one."""
    from argmine_tool.io.reading import Inputs
    from argmine_tool.io.writing import Output

    format = None if shared.wants_tree(options) else options.to
    with Inputs(options.paths, distinct_ids=True, **shared.input_options(options)) as inputs:
        output = Output(options.out, format, inputs=inputs.on_disk, **shared.output_options(options))
        documents = list(inputs)
    shared.report_errors(inputs.errors)
    if format is None:
        shared.print_trees(documents)
    elif documents or not inputs.errors:
        kept = output.choose_columns(columns.names(documents))
        output.check([document.id for document in documents])
        output.write(documents)
        if options.out:
            columns.note_kept(kept, options.out)
            print(f"Wrote {len(documents):,} document(s) to {output.file or options.out}", file=sys.stderr)
    return 1 if inputs.errors else 0
