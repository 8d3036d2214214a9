"""The labelled sentences of a run, split into those to train on and whole cases that are held out."""

import hashlib
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from unslant.core.atomic import StrPath
from unslant.core.errors import UnslantError
from unslant.italian.tokens import canonical
from unslant.news import corpus
from unslant.news.case import Case
from unslant.news.examples import Labelled, as_json_lines, read_labelled
from unslant.news.records import case_cards
from unslant.news.rewriters.seq2seq.spacing import ordinary
from unslant.news.scorer.splits import near_copies

_HELD_OUT_SHARE = 0.05


@dataclass(frozen=True)
class Split:
    train: list[Labelled]
    held_out: list[Labelled]

    def fingerprint(self) -> str:
        both = as_json_lines(self.train) + "\n" + as_json_lines(self.held_out)
        return hashlib.sha256(both.encode(errors="replace")).hexdigest()[:16]


def read_split(data: StrPath, test: StrPath | None, seed: int) -> Split:
    """`data` is a table, a folder with train.jsonl and test.jsonl, or a copy of the authors' repository."""
    path = Path(data).expanduser()
    reserved: list[Labelled] = []
    if (path / "train.jsonl").is_file():
        sentences = _tidied(read_labelled(path / "train.jsonl"))
        if test is None and (path / "test.jsonl").is_file() and (path / "test.jsonl").stat().st_size:
            test = path / "test.jsonl"
    elif path.is_dir():
        sentences, reserved = _read_authors(path)
    else:
        sentences = _tidied(read_labelled(data))
    held_out = _some_cases(sentences, seed) if test is None else _tidied(read_labelled(test))
    held_out = list(dict.fromkeys(held_out + reserved))
    cases, texts = {each.case_id for each in held_out} - {""}, {canonical(each.text) for each in held_out}
    train = [each for each in sentences if each.case_id not in cases and canonical(each.text) not in texts]
    return Split(train, held_out)


def check_styles(train: Sequence[Labelled], data: StrPath, left_out: str) -> None:
    for style, is_high in (("low", False), ("high", True)):
        if not any(each.is_high == is_high for each in train):
            raise UnslantError(
                f"{data} has no sentence with {style} blame to train on, once {left_out} are left out. "
                "Training needs both low and high ones."
            )


def _read_authors(folder: Path) -> tuple[list[Labelled], list[Labelled]]:
    """Those that may be trained on, and those of the cases that raters saw."""
    cards = case_cards(corpus.corpus_file(folder, corpus.GOLD).parents[2])
    rows = [(each.text, each.scores["blame_perpetrator"] > 0, each.case) for each in corpus.read_gold(folder)]
    rows += [(each.text, each.high_blame, each.case) for each in corpus.read_silver(folder)]
    sentences = _tidied(Labelled(text, high, str(case), cards.get(case, Case())) for text, high, case in rows)
    sources = corpus.read_rated_sources(folder)
    rated = set(map(canonical, sources))
    cases = {str(case) for text, _, case in rows if canonical(text) in rated}
    others = [each for each in sentences if each.case_id not in cases]
    # A report on one case may retell another.
    is_copy = near_copies([each.text for each in others], sources)
    return (
        [each for each, copy in zip(others, is_copy, strict=True) if not copy],
        [each for each in sentences if each.case_id in cases],
    )


def _tidied(sentences: Iterable[Labelled]) -> list[Labelled]:
    """Each once, with its first label, and typed as users type, so that the model writes that way too."""
    distinct: dict[tuple[str, str, Case], Labelled] = {}
    for each in sentences:
        if text := ordinary(each.text):
            distinct.setdefault((text, each.case_id, each.case), replace(each, text=text))
    return list(distinct.values())


def _some_cases(sentences: Sequence[Labelled], seed: int) -> list[Labelled]:
    """Whole cases, up to a twentieth of each style. A sentence without a case is one of its own."""
    groups: dict[str, list[Labelled]] = defaultdict(list)
    for each in sentences:
        groups[each.case_id or each.text].append(each)
    styles = Counter(each.is_high for each in sentences)
    room, chosen = Counter({style: int(_HELD_OUT_SHARE * size) for style, size in styles.items()}), []
    for name in random.Random(seed).sample(sorted(groups), len(groups)):
        if (needed := Counter(each.is_high for each in groups[name])) <= room:
            room -= needed
            chosen += groups[name]
    return chosen
