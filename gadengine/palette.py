"""One set of colours for the dashboard and the report, safe for colour-blind readers.

The named ones are Okabe and Ito's. Heat runs from pale blue to vermilion, and from light to dark.
"""

import numpy as np

BLUE, SKY, GREEN, ORANGE, VERMILION, PINK, GREY = (
    "#1A80BF", "#56B4E9", "#009E73", "#E69F00", "#D55E00", "#CC79A7", "#8A93A0",
)  # fmt: skip
SERIES = (BLUE, ORANGE, GREEN, PINK, SKY, "#999933", "#A0622D", "#7B52C9")
"""For detectors: ours from the front, and users' own from the back."""
HEAT = ("#A9CBE3", "#F0C05A", "#C8420A")


def heat_colour(heat: float) -> str:
    channels = np.array([list(bytes.fromhex(colour[1:])) for colour in HEAT])
    return "#" + bytes(int(np.interp(heat, [0, 0.5, 1], channel)) for channel in channels.T).hex()
