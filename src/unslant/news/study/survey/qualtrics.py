"""A survey in the Advanced TXT format that Qualtrics imports."""

import re
from collections.abc import Iterator, Mapping

from unslant.news.study.survey.key import Block, Key
from unslant.news.study.survey.questions import QUESTIONS, RATER_ID, TOP_SCORE, question_id
from unslant.news.study.survey.wording import as_shown

# HTML, [[tags]] and ${piped text}. Qualtrics shows a character reference as the character.
_SPECIAL = re.compile(r"[&<>\[\]${}]")
# Without these recode values, an export of values would run from 1 to 11.
_SCALE = ["[[AdvancedChoices]]", *(f"[[Choice:{score}]]\n{score}" for score in range(TOP_SCORE + 1))]


def render_qualtrics(key: Key, words: Mapping[str, str]) -> str:
    words = {name: _escaped(text) if name != "block" else text for name, text in words.items()}
    opening = ("warning", "voluntary", "contact", "task", "machines", "size", "consent")
    parts = [
        "[[AdvancedFormat]]",
        "[[Block:Start]]",
        _text(
            "warning", f"<h2>{words['warning_title']}</h2>", *(f"<p>{words[name]}</p>" for name in opening)
        ),
        f"[[Question:TE:SingleLine]]\n[[ID:{RATER_ID}]]\n{words['name']}",
    ]
    for number, block in enumerate(key.blocks, start=1):
        parts += _block(key, number, block, words)
    parts += ["[[Block:End]]", _text("thanks", f"<h2>{words['thanks']}</h2><p>{words['contact']}</p>")]
    return "\n\n".join(parts) + "\n"


def _block(key: Key, number: int, block: Block, words: Mapping[str, str]) -> Iterator[str]:
    yield f"[[Block:B{number}]]"
    for question in QUESTIONS:
        if question == "perspective":
            above, below = f"<h2>{words['block'].format(number=number, total=len(key.blocks))}</h2>", ""
        else:
            above, below = "", f"<p>{words['original']}: <b>{_escaped(as_shown(block.source))}</b></p>"
        yield _text(f"{question[0].upper()}_intro_{number}", above, f"<p>{words[question]}</p>", below)
        ends = f"0 = {words[f'{question}_low']}, {TOP_SCORE} = {words[f'{question}_high']}"
        for item in block.items:
            yield "\n".join(
                [
                    "[[Question:MC:SingleAnswer:Horizontal]]",
                    f"[[ID:{question_id(question, key.survey, item.number)}]]",
                    f"<p>{_escaped(as_shown(item.text))}</p><p><small>{ends}</small></p>",
                    *_SCALE,
                ]
            )


def _text(name: str, *html: str) -> str:
    return f"[[Question:DB]]\n[[ID:{name}]]\n{''.join(html)}"


def _escaped(text: str) -> str:
    return _SPECIAL.sub(lambda match: f"&#{ord(match[0])};", " ".join(text.split()))
