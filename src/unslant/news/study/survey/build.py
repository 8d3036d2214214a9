"""`unslant study survey`."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from unslant._version import __version__
from unslant.core.atomic import StrPath, check_target, place_to_keep, staged, write_file
from unslant.core.errors import UnslantError
from unslant.core.files.lines import display_name
from unslant.news.examples import read_outputs
from unslant.news.languages import Language, check_language
from unslant.news.study.survey.design import EmptyRule, make_blocks, survey_code, systems_of
from unslant.news.study.survey.key import KEY_FILE, Key, load_key
from unslant.news.study.survey.page import render_survey
from unslant.news.study.survey.qualtrics import render_qualtrics
from unslant.news.study.survey.wording import survey_words

PAGE_FILE, QUALTRICS_FILE = "survey.html", "qualtrics.txt"


@dataclass(frozen=True)
class Survey:
    key: Key
    page: Path  # for raters
    qualtrics: Path
    key_file: Path  # for the researcher alone


def build_survey(
    outputs: StrPath | Sequence[StrPath],
    out: StrPath,
    *,
    sample: int | None = None,
    seed: int = 0,
    language: Language = "it",
    contact: str | None = None,
    empty: EmptyRule = "source",
    force: bool = False,
) -> Survey:
    """Write a questionnaire about the rewrites in `outputs`, for all their sources or a `sample` of them.

    Where a system gave nothing, the source is rated in its place; with `empty="skip"`, nothing is.
    """
    paths = [outputs] if isinstance(outputs, str | os.PathLike) else outputs
    if not paths:
        raise UnslantError("there are no outputs. Give one or more tables of source, rewrite and system.")
    check_language(language)
    folder = check_target(out, folder=True, force=force, inputs=paths)
    _refuse_answers(folder, out)
    tables = {display_name(path): read_outputs(path) for path in paths}
    blocks = make_blocks(tables, sample=sample, seed=seed, empty=empty)
    settings = {
        "outputs": [Path(name).name for name in tables],
        **{"sample": sample, "seed": seed, "empty": empty, "language": language, "unslant": __version__},
    }
    key = Key(survey_code(blocks), systems_of(tables), blocks, settings)
    words = survey_words(key, language, contact)
    files = {
        PAGE_FILE: render_survey(key, words, language),
        QUALTRICS_FILE: render_qualtrics(key, words),
        KEY_FILE: key.to_text(),
    }
    with staged(out, folder=True, force=force) as draft:
        for name, text in files.items():
            (draft / name).write_bytes(text.encode(errors="replace"))  # an argument may not be UTF-8
        _keep_earlier_key(folder, key)
    return Survey(key, *(Path(out).expanduser() / name for name in files))


def _refuse_answers(folder: Path, out: StrPath) -> None:
    """Raters' answers are often kept beside the key that they need."""
    names = {file.name for file in folder.glob("[!._]*")} - {PAGE_FILE, QUALTRICS_FILE, KEY_FILE}
    if names and (folder / KEY_FILE).exists():
        raise UnslantError(
            f"{out} also holds {min(names)}, and answers belong with the survey that is there. "
            "Move that away, or choose another folder."
        )


def _keep_earlier_key(folder: Path, new: Key) -> None:
    """Its survey may be with raters already, and their answers mean nothing without it."""
    try:
        old = load_key(folder / KEY_FILE)
    except UnslantError:
        return
    if (old.survey, old.blocks) != (new.survey, new.blocks):
        write_file(place_to_keep(folder) / KEY_FILE, old.to_text())
