"""What raters read, the same in Qualtrics and on the page."""

import re
import tomllib
from pathlib import Path

from unslant.news.study.survey.key import Key
from unslant.news.study.survey.questions import QUESTIONS

DATA = Path(__file__).with_name("data")
_STRAIGHT = str.maketrans("’‘“”«»", '\'\'""""')
# As a tokeniser leaves them: before a mark, after a bracket, and after an elided article.
_LOOSE = re.compile(r" (?=[,.;:!?)](?!\w))|(?<=\() |(?:(?<=\b[lLdD]')|(?<=ll')|(?<=\b[uU]n')) ")


def survey_words(key: Key, language: str, contact: str | None) -> dict[str, str]:
    table = tomllib.loads((DATA / "wording.toml").read_text(encoding="utf-8"))
    words = {name: texts[language] for name, texts in table.items()}
    words["size"] = words["size"].format(blocks=len(key.blocks), questions=len(QUESTIONS) * len(key.items))
    whom = " ".join((contact or "").split()) or words["sender"]
    return words | {name: words[name].format(contact=whom) for name in ("contact", "send")}


def as_shown(sentence: str) -> str:
    """With ordinary spacing and one style of quotation marks, since such habits give a system away."""
    return _LOOSE.sub("", sentence.replace("« ", "«").replace(" »", "»").translate(_STRAIGHT))
