"""The look that all figures share, and their two formats."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

from lexicortex.storage.atomic import atomic_write

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, GREY = "#0072B2", "#D55E00", "#999999"
PALETTE = (BLUE, ORANGE, "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
PAGE_WIDTH = 7.2
NO_REPEATS = "EV needs at least two\nrepeats of the test story."


@contextmanager
def figure(stem: str | Path, height: float, *, simulated: bool) -> Iterator[Figure]:
    """A page-wide figure, saved as ``stem.png`` and ``stem.pdf`` and marked if it is simulated."""
    with matplotlib.rc_context(
        {
            "font.size": 8,
            "axes.titlesize": 9,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "legend.frameon": False,
            "pdf.fonttype": 42,  # text that journals can edit
            "text.parse_math": False,  # a $ in a name is not mathematics
        }
    ):
        canvas = Figure(figsize=(PAGE_WIDTH, height), layout="constrained")
        yield canvas
        if simulated:
            canvas.suptitle("Simulated data", x=0.005, ha="left", color=ORANGE, fontweight="bold")
        with atomic_write(f"{stem}.png") as png, atomic_write(f"{stem}.pdf") as pdf:
            canvas.savefig(png, dpi=200)
            canvas.set_layout_engine(None)  # the layout stands, and takes as long as the drawing
            canvas.savefig(pdf, dpi=300, metadata={"CreationDate": None})


def panels(canvas: Figure, n_panels: int, n_columns: int) -> list[Axes]:
    """Axes in reading order. `n_rows` gives the number of rows that they take."""
    shape = n_rows(n_panels, n_columns), min(n_panels, n_columns)
    return [canvas.add_subplot(*shape, position + 1) for position in range(n_panels)]


def n_rows(n_panels: int, n_columns: int) -> int:
    return math.ceil(n_panels / n_columns)


def plain_ticks(axis: Axis) -> None:
    """Label a logarithmic axis without mathematical text, which is switched off."""
    axis.set_major_formatter("{x:,g}")
    axis.set_minor_formatter(NullFormatter())


def explain_empty(axes: Axes, title: str, reason: str) -> None:
    """Say why a panel has nothing to show."""
    axes.set_title(title)
    axes.text(0.5, 0.5, reason, ha="center", va="center", transform=axes.transAxes, color="0.3")
    axes.set_axis_off()
