"""Colours, type and users' text, alike in every picture."""

import re
from typing import Any

INK, MUTED, FAINT = "#1f2933", "#66727f", "#e3e7eb"
# Told apart under the common kinds of colour blindness; shapes and dashes do the same in grey.
_COLOURS = ["#1b6ca8", "#d9642a", "#1a9674", "#b0559a", "#c99700", "#55aee0", "#6b5b95", "#444444"]
_SHAPES = "oDs^vPX"
_DASHES = ["-", "--", ":", "-.", (0, (6, 1, 1, 1, 1, 1))]

# Noto Sans stacks diacritics, as in ɛ̃́, where matplotlib's own font overprints them. That one adds
# arrows and ≫. The private name keeps any other Noto Sans on the machine out of it.
NOTO = "wugd Noto Sans"
FONTS = [NOTO, "DejaVu Sans"]
SETTINGS: dict[str, Any] = {
    "font.family": FONTS,
    "font.size": 10,
    "text.parse_math": False,
    "text.hinting": "no_hinting",
    "legend.handletextpad": 0.4,
    "legend.handlelength": 1.6,
    "text.color": INK,
    "axes.titlesize": 13,
    "axes.titlelocation": "left",
    "axes.titlepad": 10,
    "axes.labelcolor": INK,
    "axes.edgecolor": MUTED,
    "axes.linewidth": 0.7,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": FAINT,
    "grid.linewidth": 0.7,
    "ytick.alignment": "center",
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "figure.constrained_layout.h_pad": 0.1,
    "figure.constrained_layout.w_pad": 0.12,
    # Outlines look the same on a machine that lacks the font. Journals ask for TrueType in PDF.
    "svg.fonttype": "path",
    "svg.hashsalt": "wugd",
    "pdf.fonttype": 42,
}


def colour(series: int) -> str:
    return _COLOURS[series % len(_COLOURS)]


def shape(series: int) -> str:
    return _SHAPES[series % len(_SHAPES)]


def dashes(series: int) -> Any:
    return _DASHES[series // len(_COLOURS) % len(_DASHES)]


def label(text: str, most: int = 48) -> str:
    """On one line, without the characters that XML forbids, and short enough to leave a plot."""
    text = re.sub(r"[\x00-\x1f\x7f\ud800-\udfff\ufffe\uffff]", " ", text[: most + 1])
    return text if len(text) <= most else f"{text[: most - 1]}…"
