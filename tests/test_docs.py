import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml

import argmine
from argmine_papers.examples import ESSAY
from support import ROOT, save, zipped

PAGES = [ROOT / "README.md", ROOT / "figures/README.md", *sorted((ROOT / "docs").glob("*.md"))]
PAGES += sorted(ROOT.glob("tool/argmine_tool/parser/models/*/README.md"))
WITH_COMMANDS = ["README.md", "docs/parsing.md", "docs/formats.md", "docs/scoring.md"]
# A program that follows a released manual keeps working, so that manual's examples run too.
MANUALS = {"today": ROOT, "0.4.0": ROOT / "tests/stored/manual-0.4.0"}


def blocks(page, language, manual):
    return re.findall(rf"```{language}\n(.*?)```", (MANUALS[manual] / page).read_text("utf-8"), re.DOTALL)


def distinct(page, language):
    """Today's manual, and the released one where the page's examples have changed since."""
    changed = blocks(page, language, "0.4.0") != blocks(page, language, "today")
    return list(MANUALS) if changed else ["today"]


@pytest.mark.slow
@pytest.mark.parametrize("manual", distinct("docs/library.md", "python"))
def test_the_library_examples_run(tmp_path, monkeypatch, manual, shipped_parser):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks("docs/library.md", "python", manual)), {})
    assert (tmp_path / "model/settings.json").exists()


@pytest.mark.slow
@pytest.mark.parametrize(("page", "manual"), [(page, name) for page in WITH_COMMANDS for name in distinct(page, "sh")])
def test_the_command_line_examples_run(tmp_path, page, manual, shipped_parser):
    few = argmine.corpora.load("sample")[:5]
    save(tmp_path, {"essay.txt": ESSAY, "essays/one.txt": ESSAY})
    for name, format in {"annotations": "brat", "gold": "brat", "predicted": "json"}.items():
        if page != "docs/parsing.md" or name != "predicted":
            argmine.write(few, tmp_path / name, format)
    for name in ("gold.conll", "first.conll", "second.conll"):
        argmine.write(few, tmp_path / name)
    zipped(tmp_path / "corpus.zip", {"one.txt": ESSAY})
    if page == "docs/formats.md":
        argmine.write(few[0], tmp_path / "essay.ann", overwrite=True)

    commands = [line for block in blocks(page, "sh", manual) for line in block.splitlines() if "argmine " in line]
    # As they stand, but cut short: the other tests run every notebook.
    script = "\n".join(commands).replace("argmine train ", "argmine train --epochs 1 ")
    script = script.replace("argmine reproduce ", "argmine reproduce 01 --out drawn ")
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", script], cwd=tmp_path, env=os.environ | path, capture_output=True
    )
    assert commands and done.returncode == 0, done.stderr.decode()


@pytest.mark.parametrize("manual", distinct("docs/formats.md", "json"))
def test_the_json_example_is_a_document(tmp_path, manual):
    (tmp_path / "a.json").write_text(*blocks("docs/formats.md", "json", manual))
    assert len(argmine.read(tmp_path)[0].relations) == 1


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_all_environments_have_every_dependency():
    def names(requirements):
        """As pip knows them: conda has torch as pytorch-cpu or pytorch-gpu, and matplotlib as matplotlib-base."""
        found = (re.match(r"[\w.-]+", each)[0].replace("_", "-") for each in requirements)
        return {re.sub(r"^py(?=torch)|-(cpu|gpu|base)$", "", name) for name in found}

    cpu, gpu, pinned = (
        names([*conda, *pip["pip"]])
        for *conda, pip in (
            yaml.safe_load((ROOT / name).read_bytes())["dependencies"]
            for name in ("environment.yml", "environment-gpu.yml", "environment-pinned.yml")
        )
    )
    assert cpu ^ gpu == {"cupy", "nvidia-cuda-nvrtc-cu12"}
    assert cpu - pinned == set()
    declared = names(tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"])
    assert declared - cpu == {"ipykernel", "threadpoolctl"}  # which come with JupyterLab and scikit-learn
