"""Sphinx's settings for `make book`. The sources are the repository's own pages, and nothing is executed or fetched."""

import fnmatch
import inspect
import re

from docutils import nodes
from docutils.utils.math import MathError
from docutils.utils.math.latex2mathml import tex2mathml
from sphinx.util import logging

import argmine

project, release, html_title = "argmine", argmine.__version__, "argmine"
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "book/api.rst", "docs/**", "figures/**", "notebooks/*", "tool/**.md"]
exclude_patterns = [".*", "_site"]  # not even walked through: .conda/ is large

myst_enable_extensions = ["dollarmath", "html_image"]
myst_dmath_double_inline = True
myst_heading_anchors = 3
nb_execution_mode = "off"
nb_render_markdown_format = "myst"

default_role = "py:obj"
autodoc_default_options = {"members": True, "member-order": "bysource"}
autodoc_typehints = "none"  # the docstrings give the types
napoleon_use_ivar = True
napoleon_use_rtype = False
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_extra_path = ["index.html"]
html_static_path = ["style.css"]
html_css_files = ["style.css"]
html_math_renderer = "mathml"
html_copy_source = html_show_copyright = False

# Each chapter's pages, by pattern, so that a new notebook or page of the manual needs no entry here.
CHAPTERS = {
    "Notebooks": ["notebooks/*"],
    "Results": ["docs/findings", "figures/README", "docs/methods"],
    "Manual": ["docs/parsing", "docs/editing", "docs/library", "docs/*"],
    "Reference": ["book/api", "tool/argmine_tool/parser/models/*/README", "CHANGELOG"],
}


def complete_page(app, name, source):
    """Give the README the table of contents, the reference its functions, and each single table a title."""
    if name == root_doc:
        listed = []
        for caption, patterns in CHAPTERS.items():
            pages = [page for pattern in patterns for page in fnmatch.filter(sorted(app.env.found_docs), pattern)]
            entries = "\n".join(page for page in dict.fromkeys(pages) if page not in listed)
            source[0] += f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n{entries}\n```\n"
            listed += pages
    elif name == "book/api":  # autodoc does not find the functions that argmine imports on first use
        names = [each for each in argmine.__all__ if inspect.isfunction(getattr(argmine, each))]
        source[0] = source[0].replace(".. functions", "\n".join(f".. autofunction:: argmine.{each}" for each in names))
    elif name.startswith("figures/") and name != "figures/README":
        source[0] = f"---\norphan: true\nnosearch: true\n---\n# {name.removeprefix('figures/')}\n\n{source[0]}"


def skip_tuple_fields(app, what, name, member, skip, options):
    """A named tuple's fields have the docstring "Alias for field number 0"."""
    return skip or (member.__doc__ or "").startswith("Alias for field")


def write_mathml(translator, node):
    """Browsers set MathML themselves, so reading needs no script from the network."""
    block = isinstance(node, nodes.math_block)
    latex = re.sub(r"\\[Bb]ig\b", "", node.astext()).replace(r"\dots", r"\ldots")  # docutils knows neither
    try:
        mathml = tex2mathml(latex, as_block=block)
    except MathError as error:
        logging.getLogger(__name__).warning(str(error), location=node)
        raise nodes.SkipNode from error
    translator.body.append(f'<span class="equation">{mathml}</span>' if block else mathml)
    raise nodes.SkipNode


def setup(app):
    app.connect("source-read", complete_page)
    app.connect("autodoc-skip-member", skip_tuple_fields)
    app.add_html_math_renderer("mathml", (write_mathml, None), (write_mathml, None))
