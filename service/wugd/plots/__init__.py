"""Pictures. Each is a small message that holds its data; `wugd.draw` makes a file of it.

Only `wugd.plots.drawing` loads matplotlib, so that making a picture costs next to nothing.
"""

from wugd.plots.makers import (
    curves,
    histogram,
    listed,
    observed_predicted,
    rankings,
    versus,
    weights,
)
from wugd.plots.messages import Curve, Interval, Picture, Point, Scatter
from wugd.plots.predictions import against_data, probabilities

__all__ = [
    "Curve",
    "Interval",
    "Picture",
    "Point",
    "Scatter",
    "against_data",
    "curves",
    "histogram",
    "listed",
    "observed_predicted",
    "probabilities",
    "rankings",
    "versus",
    "weights",
]
