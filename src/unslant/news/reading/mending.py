"""Small repairs to an article's text: closing up what was left out, and joining words cut at a line's end."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from unslant.news.reading.blocks import Block

# Stands where something was left out. Unicode reserves it for a program's own use.
CUT = "\ufdd0"

_AROUND_CUT = re.compile(rf"(?<![ \t\xa0])[ \t\xa0]*+{CUT}[ \t\xa0{CUT}]*+")
_LEFT_OVER_MARK = re.compile(
    rf"(?<=[.!?])[ \xa0]*+{CUT}[ \xa0{CUT}]*+\.|,[ \xa0]*+{CUT}[ \xa0{CUT}]*+(?=[,.;])"
)
# What Word shows in an empty content control. Other programs save it as if it were text.
_PROMPT = re.compile(
    r"Fare clic (?:o toccare )?qui per immettere (?:il testo|testo|una data)\.|Scegliere un elemento\."
    r"|Click (?:or tap )?(?:here )?to enter (?:text|a date)\.|Choose an item\."
)
_BROKEN_WORD = re.compile(r"(?<![^\W\d_])([^\W\d_]++)([-‐\xad¬])[ \t]*+\n\n?[ \t>]*+(?=([^\W\d_]+))")


def closed_up(text: str) -> str:
    """`text` without its `CUT`s, spaced as if nothing had stood there."""

    def spacing(cut: re.Match[str]) -> str:
        before, after = text[cut.start() - 1 : cut.start()], text[cut.end() : cut.end() + 1]
        return " " if cut[0].strip(CUT) and before not in "\n(«“" and after not in "\n.,;:!?)»”" else ""

    return _AROUND_CUT.sub(spacing, _LEFT_OVER_MARK.sub(CUT, text))


def without_prompts(text: str) -> str:
    """`text` with a `CUT` for each of Word's stock placeholders."""
    return _PROMPT.sub(CUT, text)


def dehyphenated(text: str, blocks: Sequence[Block]) -> tuple[str, tuple[Block, ...]]:
    """`text` and its `blocks`, with "uc-" and "cisa" on two lines as "uccisa".

    A compound keeps its hyphen, as in "ex-marito".
    """
    return edit_blocks(text, blocks, partial(_BROKEN_WORD.sub, _first_part))


def edit_blocks(
    text: str, blocks: Sequence[Block], edit: Callable[[str], str]
) -> tuple[str, tuple[Block, ...]]:
    """`text` with `edit` applied to each of its `blocks`, and the blocks in their new places."""
    parts, mended = [], []
    position = removed = 0
    for block in blocks:
        own = edit(text[block.start : block.end])
        parts += [text[position : block.start], own]
        mended.append(Block(block.start - removed, block.start - removed + len(own), block.kind))
        position, removed = block.end, removed + block.end - block.start - len(own)
    return "".join(parts) + text[position:], tuple(mended)


def _first_part(broken: re.Match[str]) -> str:
    from simplemma import is_known

    first, hyphen, second = broken.groups()
    if second[0].isupper() and not (first + second).isupper():
        return broken[0]  # "Emilia-Romagna"
    is_compound = (
        hyphen in "-‐"
        and not is_known(first + second, "it")
        and (first.lower() == "ex" or all(len(part) > 3 and is_known(part, "it") for part in (first, second)))
    )
    return first + hyphen if is_compound else first
