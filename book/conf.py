"""Sphinx's settings for `make book`. The sources are the repository's own pages, and nothing is executed or fetched."""

import fnmatch
import inspect
import re
from importlib import import_module
from pathlib import Path
from typing import get_args, get_type_hints

import matplotlib
from docutils import nodes
from docutils.utils.math import MathError
from docutils.utils.math.latex2mathml import tex2mathml
from myst_parser.mdit_to_docutils.base import default_slugify
from sphinx.util import logging

import argmine
from argmine_papers.lab.gallery import title

project, release, html_title = "argmine", argmine.__version__, "argmine"
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
root_doc = "README"
include_patterns = ["*.md", "book/api.rst", "docs/**", "figures/**", "notebooks/*", "tool/**.md"]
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
strip_signature_backslash = True  # or Sphinx takes the underscore of network_ for a link
napoleon_use_rtype = False
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_extra_path = ["index.html"]
# MathML needs a font with a MATH table, which many systems lack. Matplotlib brings one, under a free licence.
FONTS = Path(matplotlib.get_data_path(), "fonts/ttf")
html_static_path = ["style.css", *(str(FONTS / name) for name in ("DejaVuSerif.ttf", "DejaVuSerif-Italic.ttf"))]
html_static_path.append(str(FONTS / "LICENSE_DEJAVU"))
html_css_files = ["style.css"]
html_math_renderer = "mathml"
html_copy_source = html_show_copyright = False

# Each chapter's pages, by pattern, so that a new notebook or page of the manual needs no entry here.
CHAPTERS = {
    "Notebooks": ["notebooks/*"],
    "Results": ["docs/findings", "figures/README", "docs/methods", "docs/parser-results"],
    "Manual": [
        "docs/reproducing",
        "docs/data",
        "docs/library",
        "docs/parsing",
        "docs/editing",
        "docs/analysis",
        "docs/*",
    ],
    "Reference": ["book/api", "tool/argmine_tool/parser/models/*/README", "CHANGELOG", "LICENSE-WEIGHTS"],
}
# Neither an image, nor the gallery's own offer of the file.
FIGURE_LINK = re.compile(r"(?P<start>(?<!!)\[(?!png])[^][]*]\([^()]*?)(?P<figure>\w+/\w+)\.png\)")


def public(module_name):
    """Directives for a module's `__all__`, since `automodule` misses what is imported on first use.

    A class of the tool or the companion that one of the functions returns follows that function.
    """
    module, directives = import_module(module_name), [f".. automodule:: {module_name}\n   :no-members:"]
    for name in module.__all__:
        member = getattr(module, name)
        if inspect.isclass(member):
            directives.append(f".. autoclass:: {module_name}.{name}")
        elif inspect.isfunction(inspect.unwrap(member)):
            directives.append(f".. autofunction:: {module_name}.{name}")
            if member.__module__.startswith("argmine_"):
                returned = get_type_hints(member).get("return")
                for each in get_args(returned) or [returned]:
                    if getattr(each, "__module__", "").startswith("argmine_"):
                        directives.append(f".. autoclass:: {each.__module__}.{each.__name__}")
    return "\n\n".join(dict.fromkeys(directives))


def in_gallery(link):
    """Lead a link to a figure's PNG, which a browser would download, to the figure and its caption in the gallery."""
    caption = Path(__file__).parents[1] / f"figures/{link['figure']}.txt"
    if not caption.exists():
        return link[0]
    return f"{link['start']}README.md#{default_slugify(title(link['figure'], caption.read_text('utf-8')))})"


def complete_page(app, name, source):
    """Give the README the table of contents, the reference its entries, and each single table a title."""
    source[0] = FIGURE_LINK.sub(in_gallery, source[0])
    if name == root_doc:
        listed = []
        for caption, patterns in CHAPTERS.items():
            pages = [page for pattern in patterns for page in fnmatch.filter(sorted(app.env.found_docs), pattern)]
            entries = "\n".join(page for page in dict.fromkeys(pages) if page not in listed)
            source[0] += f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n{entries}\n```\n"
            listed += pages
    elif name == "book/api":
        source[0] = re.sub(r"^\.\. public:: (\S+)$", lambda match: public(match[1]), source[0], flags=re.MULTILINE)
    elif name.startswith("figures/") and name != "figures/README":
        heading = title(name.removeprefix("figures/"), source[0].partition("\n")[0])
        source[0] = f"---\norphan: true\nnosearch: true\n---\n# {heading}\n\n{source[0]}"


def skip_generated(app, what, name, member, skip, options):
    """Leave out a named tuple's fields, and the methods that scikit-learn adds to each estimator."""
    return skip or (member.__doc__ or "").startswith("Alias for field") or bool(re.fullmatch(r"set_\w+_request", name))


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
    app.connect("autodoc-skip-member", skip_generated)
    app.add_html_math_renderer("mathml", (write_mathml, None), (write_mathml, None))
