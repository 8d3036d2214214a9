"""Users' text, made safe to print."""

import re

_CONTROLS = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def one_line(text: str) -> str:
    """Without line ends, and without the control characters that could repaint the terminal."""
    return re.sub(r"\s+", " ", _CONTROLS.sub("", text))
