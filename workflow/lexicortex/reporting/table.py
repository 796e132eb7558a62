"""A finished table, and its four formats."""

import html
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

import pandas as pd

from lexicortex.storage.atomic import write_text
from lexicortex.storage.tsv import write_tsv

MISSING = "–"
SIMULATED = "Simulated data."
type Style = Literal["plain", "bold", "underline"]

LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # after \\ these two would be read as its arguments
    "*": "{*}",
    "–": "--",
    "−": "$-$",
    "≤": r"$\leq$",
    "²": r"\textsuperscript{2}",
}

SHRINK_TO_FIT = (
    r"\ifdim\wd0>\linewidth\ifdefined\resizebox\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi"
)


class Text(NamedTuple):
    text: str
    style: Style = "plain"


type Cell = str | Sequence[Text]
"""Plain text, or several values that are joined by slashes."""


@dataclass(frozen=True)
class Table:
    """A table for people, as groups of rows, and the same numbers for programs, as ``data``."""

    caption: str
    header: Sequence[str]
    groups: Sequence[Sequence[Sequence[Cell]]]
    data: pd.DataFrame
    n_labels: int = 1
    """How many columns hold names. They are set flush left, and the numbers flush right."""
    notes: Sequence[str] = field(default_factory=tuple)

    def save(self, stem: str | Path) -> None:
        """Write ``stem.tsv``, ``stem.md``, ``stem.tex`` and ``stem.html``."""
        write_tsv(self.data, f"{stem}.tsv")
        write_text(f"{stem}.md", self.markdown())
        write_text(f"{stem}.tex", self.latex())
        # A fragment cannot declare its encoding.
        write_text(f"{stem}.html", self.html().encode("ascii", "xmlcharrefreplace").decode())

    def markdown(self) -> str:
        def line(row: Sequence[Cell]) -> str:
            styles = {"bold": ("**", "**"), "underline": ("<ins>", "</ins>")}
            return f"| {' | '.join(_render(cell, _escape_markdown, styles) for cell in row)} |"

        rule = "|" + ":--|" * self.n_labels + "--:|" * (len(self.header) - self.n_labels)
        rows = [line(self.header), rule, *(line(row) for group in self.groups for row in group)]
        paragraphs = [_escape_markdown(self.caption), "\n".join(rows)]
        return "\n\n".join([*paragraphs, *map(_escape_markdown, self.notes)]) + "\n"

    def latex(self) -> str:
        """A ``table`` float, which needs booktabs. With graphicx, it shrinks to fit the line."""

        def line(row: Sequence[Cell]) -> str:
            styles = {"bold": (r"\textbf{", "}"), "underline": (r"\underline{", "}")}
            return " & ".join(_render(cell, _escape_latex, styles) for cell in row) + r" \\"

        columns = "l" * self.n_labels + "r" * (len(self.header) - self.n_labels)
        lines = [r"\begin{table}", r"\centering", r"\footnotesize"]
        lines += [rf"\caption{{{_escape_latex(' '.join([self.caption, *self.notes]))}}}"]
        lines += [
            r"\smallskip",
            rf"\sbox0{{\begin{{tabular}}{{{columns}}}",
            r"\toprule",
            line(self.header),
        ]
        for group in self.groups:
            lines += [r"\midrule", *map(line, group)]
        lines += [r"\bottomrule", r"\end{tabular}}", SHRINK_TO_FIT, r"\usebox0", r"\end{table}"]
        return "\n".join([*lines, ""])

    def html(self) -> str:
        """A fragment: the caption as a paragraph, then the table."""

        def line(row: Sequence[Cell], tag: str = "td") -> str:
            styles = {"bold": ("<b>", "</b>"), "underline": ("<u>", "</u>")}
            cells = [
                f'<{tag} style="text-align:{"left" if column < self.n_labels else "right"}">'
                f"{_render(cell, html.escape, styles)}</{tag}>"
                for column, cell in enumerate(row)
            ]
            return f"<tr>{''.join(cells)}</tr>"

        lines = [f'<p class="caption">{html.escape(" ".join([self.caption, *self.notes]))}</p>']
        lines += ['<div class="wide"><table>', f"<thead>{line(self.header, 'th')}</thead>"]
        for group in self.groups:
            lines += ["<tbody>", *map(line, group), "</tbody>"]
        return "\n".join([*lines, "</table></div>", ""])


def number(value: float, spec: str) -> str:
    """Format a number with a true minus sign, or a dash where it is missing."""
    return MISSING if pd.isna(value) else format(value, f"z{spec}").replace("-", "−")


def _render(cell: Cell, escape: Callable[[str], str], styles: dict[str, tuple[str, str]]) -> str:
    parts = [Text(cell)] if isinstance(cell, str) else cell
    return "/".join(escape(text).join(styles.get(style, ("", ""))) for text, style in parts)


def _escape_markdown(text: str) -> str:
    # An underscore inside a word is plain text already.
    return re.sub(r"[\\`*\[\]<|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)


def _escape_latex(text: str) -> str:
    return text.translate(str.maketrans(LATEX))
