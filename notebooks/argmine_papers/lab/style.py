"""What all figures share: one style, a canvas for diagrams, and a way of saving that always gives the same bytes."""

import io
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import matplotlib.style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch
from matplotlib.path import Path
from matplotlib.textpath import text_to_path

# Okabe and Ito's colours, which stay apart under colour blindness. Series differ in their markers too.
BLUE, VERMILION, GREEN, ORANGE = "#0072B2", "#D55E00", "#009E73", "#E69F00"
PURPLE, SKY, GREY = "#CC79A7", "#56B4E9", "#666666"
SERIES = [(BLUE, "o"), (VERMILION, "s"), (GREEN, "^"), (PURPLE, "D"), (ORANGE, "v"), (SKY, "P")]
COLUMN, PAGE = 5.4, 7.4  # inches

_STYLE: dict[str, Any] = {
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#E6E6E6",
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "lines.linewidth": 1.4,
    "lines.markersize": 4.5,
    "figure.constrained_layout.use": True,
    "savefig.dpi": 170,
    "text.parse_math": False,  # a dollar sign in someone's text is a dollar sign
    "svg.hashsalt": "argmine",
    "pdf.fonttype": 42,
}
_UNDATED: dict[str, dict[str, Any]] = {
    "svg": {"Date": None, "Creator": None},
    "pdf": {"CreationDate": None, "Creator": None, "Producer": None},
    "png": {"Software": None},
}

Point = tuple[float, float]
_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def styled(draw: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Run a function in the project's style, whatever the user's matplotlibrc says."""

    @wraps(draw)
    def inner(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        with matplotlib.style.context(["default", _STYLE]):
            return draw(*args, **kwargs)

    return inner


@styled
def render(figure: Figure, *kinds: str) -> dict[str, bytes]:
    """The figure as the bytes of a file of each kind: ``svg``, ``pdf`` or ``png``."""
    # Left to itself, savefig would lay the figure out and measure it for each kind, which costs more than drawing.
    FigureCanvasAgg(figure)
    figure.set_dpi(_STYLE["savefig.dpi"])
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    box, files = figure.get_tightbbox().padded(0.06), {}
    with matplotlib.rc_context({"figure.constrained_layout.use": False}):
        figure.set_layout_engine(None)
        for kind in kinds:
            figure.savefig(buffer := io.BytesIO(), format=kind, metadata=_UNDATED[kind], bbox_inches=box)
            files[kind] = buffer.getvalue()
    return files


@styled
def stamp(figure: Figure, words: str) -> None:
    """Write a warning above a figure."""
    figure.text(0.5, 1.0, words, ha="center", va="bottom", color=VERMILION, weight="bold")


def text_width(text: str, size: float) -> float:
    """The width of a text in points, at a font size."""
    return text_to_path.get_text_width_height_descent(text, FontProperties(size=size), ismath=False)[0]


class Canvas:
    """A figure to draw a diagram on, in points, with y running down the page."""

    def __init__(self) -> None:
        self.figure = Figure()
        self.figure.set_layout_engine("none")
        self.axes = self.figure.add_axes((0, 0, 1, 1))
        self.axes.set_axis_off()

    def text(self, x: float, y: float, words: str, **style: Any) -> None:
        """Write words, centred vertically on y."""
        style.setdefault("va", "center")
        self.axes.text(x, y, words, **style)

    def box(self, x: float, y: float, width: float, height: float, fill: str, label: str = "", **style: Any) -> None:
        """A box around (x, y). Its label may hold mathematics, so it must be ours and never a user's text."""
        corner = (x - width / 2, y - height / 2)
        look: dict[str, Any] = {"facecolor": fill, "edgecolor": "#555555", "linewidth": 0.7} | style
        self.axes.add_patch(FancyBboxPatch(corner, width, height, "round,pad=0,rounding_size=3", **look))
        self.text(x, y, label, ha="center", parse_math=True)

    def arrow(self, points: Sequence[Point], colour: str = "#333333", *, head: str = "-|>", **style: Any) -> None:
        """An arrow along straight lines between points."""
        look: dict[str, Any] = {"color": colour, "linewidth": 0.9, "mutation_scale": 8} | style
        self.axes.add_patch(FancyArrowPatch(path=Path(points), arrowstyle=head, **look))

    def finish(self, width: float, height: float) -> Figure:
        """The figure, cut to this size."""
        self.figure.set_size_inches(width / 72, height / 72)
        self.axes.set(xlim=(0, width), ylim=(height, 0))
        return self.figure
