"""From parsed options to library calls, and from their results to the terminal."""

import json
import sys
from argparse import Namespace

import argmine
from argmine.errors import InputError


def reproduce(options: Namespace) -> None:
    from argmine.report.reproduce import reproduce

    named = {name: getattr(options, name) for name in ("profile", "fresh", "out", "jobs", "scheduler")}
    given = dict(options.p) | {name: value for name, value in named.items() if value is not None}
    print(f"Figures and tables: {reproduce(options.notebooks, given) / 'README.md'}")


def data_list(_: Namespace) -> None:
    for name, corpus in argmine.corpora.CORPORA.items():
        absent = (
            "downloads when needed" if corpus.downloadable else "download it in a browser, then `argmine data add ZIP`"
        )
        state = f"here, {argmine.corpora.fetch(name)}" if argmine.corpora.is_present(name) else f"missing: {absent}"
        print(f"{name}: {state}\n  {corpus.title}; licence: {corpus.licence}\n  {corpus.url}")


def data_fetch(options: Namespace) -> None:
    for name in options.corpora or [name for name, corpus in argmine.corpora.CORPORA.items() if corpus.downloadable]:
        print(f"{name}: {argmine.corpora.fetch(name)}")


def data_add(options: Namespace) -> None:
    for name in argmine.corpora.add(options.path):
        print(f"{name}: verified, and kept as {argmine.corpora.fetch(name)}")


def label_map(pairs: list[str]) -> dict[str, str]:
    if malformed := [each for each in pairs if "=" not in each]:
        raise InputError(f"--map {malformed[0]}: write it as LABEL=KIND, such as Evidence=support")
    return dict(each.rsplit("=", 1) for each in pairs)


def report_errors(errors: list[InputError]) -> None:
    for error in errors:
        print(f"error: {error}", file=sys.stderr)


def convert(options: Namespace) -> int:
    from argmine.formats.reading import files_read
    from argmine.report.export import dumps, known_format

    known_format(options.to)
    labels = label_map(options.map)
    failures: list[InputError] = []
    documents, inputs = [], []
    for path in options.paths:
        try:
            documents += argmine.read(path, on_error=failures.append)
            inputs += files_read(path)
        except InputError as error:
            failures.append(error)
    report_errors(failures)
    if options.out and (documents or not failures):
        files = argmine.write(
            documents, options.out, options.to, overwrite=options.overwrite, labels=labels, inputs=inputs
        )
        print(
            f"Wrote {len(documents):,} document(s) to {files[0] if len(files) == 1 else options.out}", file=sys.stderr
        )
    elif documents:
        sys.stdout.buffer.write(dumps(documents, options.to, labels=labels).encode())
    return 1 if failures else 0


def evaluate(options: Namespace) -> None:
    from argmine.report.terminal import evaluation

    report = argmine.evaluate(
        *(argmine.read(path) for path in (options.gold, options.predicted, options.other) if path)
    )
    print(json.dumps(report, indent=2) if options.json else evaluation(report))


def bench(options: Namespace) -> None:
    from argmine.experiments.benchmarks import run_suite
    from argmine.report.terminal import benchmarks

    suites = [options.suite] if options.suite else ["kernel", "pointer"]
    entries = [entry for suite in suites for entry in run_suite(suite, quick=options.quick)]
    print(json.dumps(entries, indent=2) if options.json else benchmarks(entries))
