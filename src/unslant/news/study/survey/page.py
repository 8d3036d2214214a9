"""A survey as one HTML file that a rater fills in. It names no system, and can reach no network."""

from base64 import b64encode
from collections.abc import Mapping
from hashlib import sha256

from unslant.core.pages import render_page
from unslant.news.study.survey.key import ANSWERS_FORMAT, VERSION, Key
from unslant.news.study.survey.questions import QUESTIONS, TOP_SCORE
from unslant.news.study.survey.wording import DATA, as_shown


def render_survey(key: Key, words: Mapping[str, str], language: str) -> str:
    script = (DATA / "survey.js").read_text(encoding="utf-8")
    blocks = [
        {
            "source": as_shown(block.source),
            "items": [{"number": item.number, "text": as_shown(item.text)} for item in block.items],
        }
        for block in key.blocks
    ]
    return render_page(
        DATA / "survey.html",
        language=language,
        words=words,
        questions=QUESTIONS,
        top=TOP_SCORE,
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        survey={
            "header": {"format": ANSWERS_FORMAT, "format_version": VERSION, "survey": key.survey},
            "questions": QUESTIONS,
            "blocks": blocks,
            "words": {
                name: words[name] for name in ("block", "progress", "downloaded", "erase_sure", "file")
            },
        },
    )
