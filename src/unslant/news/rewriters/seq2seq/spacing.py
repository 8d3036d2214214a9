"""Between ordinary spacing and that of the authors' corpus, which a tokeniser left as "E ' stata ,"."""

import re

from unslant.italian.tokens import Token, tokenize

# Control characters, halves of surrogate pairs, and what is left of punctuation read as Latin-1.
_DEBRIS = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x90\x95\x98-\x9f\ud800-\udfff]|€[™œ˜]")
_CLOSING = (",", ".", ";", ":", "!", "?", ")", "%", "...")


def without_debris(text: str) -> str:
    return " ".join(_DEBRIS.sub("", text).split())


def ordinary(text: str) -> str:
    """As a person types it. Words, capitals and the kind of apostrophe stay."""
    text = without_debris(text)
    parts, end, before = [], 0, None
    for token in tokenize(text):
        gap = text[end : token.start]
        parts.append("" if gap.isspace() and before and _are_joined(before, token) else gap)
        parts.append({"``": "“", "''": "”" if token.kind == "close" else "“"}.get(token.text, token.text))
        parts[-1] = parts[-1].replace(" ", "")
        end, before = token.end, token
    return "".join(parts) + text[end:]


def tokenised(text: str) -> str:
    """With a space around each mark, as a model that learnt from the corpus expects."""
    text = ordinary(text)
    parts, end = [], 0
    for token in tokenize(text):
        stands_alone = token.kind in ("open", "close") or token.key in (*_CLOSING, "(")
        parts += [text[end : token.start], f" {token.text} " if stands_alone else token.text]
        end = token.end
    return " ".join(("".join(parts) + text[end:]).split())


def _are_joined(before: Token, token: Token) -> bool:
    is_elided = before.key.endswith("'") and before.key != "po'"
    return (
        before.kind == "open"
        or before.key == "("
        or is_elided
        or token.kind == "close"
        or token.key in _CLOSING
    )
