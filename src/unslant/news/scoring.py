"""A file's lines or rows -> their scores, streamed."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

from unslant.core.atomic import StrPath
from unslant.core.errors import warn
from unslant.core.files.lines import display_name
from unslant.core.progress import Progress, silent
from unslant.news.reading.language import looks_italian
from unslant.news.reading.rows import read_sentences
from unslant.news.results import Scores
from unslant.news.scorer.scorer import Scorer, load_scorer

_ROWS_AT_ONCE = 512


@dataclass(frozen=True)
class ScoredSentence:
    text: str
    scores: Scores
    is_italian: bool
    fields: Mapping[str, Any]  # the row's other columns

    def as_json(self) -> str:
        return json.dumps(vars(self), default=str)


def score_file(
    path: StrPath,
    scorer: Scorer | Callable[[], Scorer] = load_scorer,
    *,
    column: str | None = None,
    progress: Progress = silent,
) -> Iterator[ScoredSentence]:
    """A function in place of `scorer` is called only once the file has proved readable."""
    rows, done, has_warned = read_sentences(path, column), 0, False
    while batch := list(islice(rows, _ROWS_AT_ONCE)):
        scorer = scorer() if callable(scorer) else scorer
        scores = scorer.score([row.text for row in batch], _counting_from(done, progress))
        for row, own in zip(batch, scores, strict=True):
            is_italian = looks_italian(row.text)
            if not is_italian and not has_warned:
                has_warned = True
                warn(f"{display_name(path)}, {row.place} does not look Italian. Such scores mean little.")
            yield ScoredSentence(row.text, own, is_italian, row.fields)
        done += len(batch)


def _counting_from(earlier: int, progress: Progress) -> Progress:
    def report(stage: str, done: int = 0, total: int | None = None) -> None:
        progress(stage, earlier + done)

    return report
