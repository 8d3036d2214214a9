"""Read, label, propose, split and write."""

import os
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from unslant.core.atomic import StrPath
from unslant.core.errors import UnslantError, warn
from unslant.core.progress import Progress, silent
from unslant.encoders.load import load_encoder
from unslant.encoders.locate import locate
from unslant.encoders.protocol import Encoder
from unslant.news.case import Case
from unslant.news.examples import Labelled, Pair
from unslant.news.scorer.base import Scorer
from unslant.news.scorer.load import load_scorer
from unslant.news.study.pairs.material import Material
from unslant.news.study.pairs.output import (
    SPREADSHEET,
    PairsResult,
    Part,
    check_output,
    lies_in,
    write_output,
)
from unslant.news.study.pairs.pairing import (
    EMBEDDER,
    PARTNERS,
    THRESHOLD,
    label_sentences,
    propose,
    split_cases,
)
from unslant.news.study.pairs.pairing import each_once as most_without_repeats
from unslant.news.study.pairs.reading import read_material
from unslant.news.study.pairs.spreadsheet import write_sheet

MAX_ROWS = 100_000  # of the spreadsheet: sentences times partners
TEST_SHARE = 0.2


def make_pairs(
    data: StrPath,
    out: StrPath,
    *,
    scorer: Scorer | Callable[[], Scorer] = load_scorer,
    embedder: StrPath | Encoder = EMBEDDER,
    column: str | None = None,
    relabel: bool = False,
    all_sentences: bool = False,
    margin: float = 0.0,
    threshold: float = THRESHOLD,
    partners: int = PARTNERS,
    each_once: bool = False,
    test_share: float | None = None,
    seed: int | None = None,
    force: bool = False,
    device: str | None = None,
    progress: Progress = silent,
) -> PairsResult:
    """From the authors' folder, a folder of articles, a table of sentences, or the corrected spreadsheet.

    Models load only if the data lacks labels or pairs; `device` is the embedder's. A spreadsheet keeps
    its split unless `test_share` or `seed` is given.
    """
    share = TEST_SHARE if test_share is None else test_share
    _check_settings(margin, threshold, partners, share)
    folder = Path(out).expanduser()
    is_inside = lies_in(data, folder)
    check_output(folder, data, keeps_spreadsheet=is_inside, force=force)
    material = read_material(
        data, column=column, relabel=relabel, all_sentences=all_sentences, progress=progress
    )
    keeps_spreadsheet = is_inside and material.kind == "spreadsheet"
    check_output(folder, data, keeps_spreadsheet=keeps_spreadsheet, force=force)

    settings: dict[str, Any] = {"data": material.name, "each_once": each_once}
    is_proposed = material.candidates is None
    if is_proposed:
        _check_rows(material, partners)
        encoder = _loader(embedder, device, progress)
        if signature := label_sentences(material, scorer, margin, progress):
            settings |= {"scorer": signature, "margin": margin}
        material.candidates = propose(
            material.entries.values(), encoder, threshold=threshold, partners=partners, progress=progress
        )
        name = embedder.info.model if isinstance(embedder, Encoder) else str(embedder)
        settings |= {"embedder": name, "threshold": threshold, "partners": partners}
    if not material.is_test or test_share is not None or seed is not None:
        material.is_test = split_cases(material, share, seed or 0)
        settings |= {"test_share": share, "seed": seed or 0}
    for entry in material.entries.values():
        material.is_test.setdefault(entry.case_id, False)  # a case that people added

    train, test = _parts(material, each_once)
    spreadsheet = Path(data) if keeps_spreadsheet else folder / SPREADSHEET
    left_out = dict(sorted((+material.left_out).items()))
    result = PairsResult(folder, spreadsheet, material.kind, is_proposed, train, test, left_out, settings)
    _warn_of_gaps(result, material, share)
    write_output(result, None if keeps_spreadsheet else write_sheet(material, progress), force=force)
    return result


def _check_settings(margin: float, threshold: float, partners: int, share: float) -> None:
    for name, value, is_allowed, allowed in (
        ("margin", margin, margin >= 0, "0 or more, such as 0.25"),
        ("threshold", threshold, 0 <= threshold <= 1, "a similarity from 0 to 1"),
        ("partners", partners, partners >= 1, "1 or more"),
        ("test-share", share, 0 <= share < 1, "a share from 0 to under 1, such as 0.2"),
    ):
        if not is_allowed:
            raise UnslantError(f"--{name} is {value}. Give {allowed}.")


def _check_rows(material: Material, partners: int) -> None:
    sizes = Counter(entry.case_id for entry in material.entries.values()).values()
    # A sentence brings `partners` rows at most, and a case has most pairs when half of it is low.
    if (rows := sum(max(size, min(size * partners, size * size // 4)) for size in sizes)) > MAX_ROWS:
        raise UnslantError(
            f"{material.name}: {sum(sizes):,} sentences with {partners} partners each could fill "
            f"{rows:,} rows of the spreadsheet; the limit is {MAX_ROWS:,}. "
            f"Give fewer cases at a time, or --partners {MAX_ROWS // sum(sizes)}."
        )


def _loader(embedder: StrPath | Encoder, device: str | None, progress: Progress) -> Callable[[], Encoder]:
    if isinstance(embedder, Encoder):
        return lambda: embedder
    progress(f"Loading {embedder}")
    locate(os.fspath(embedder))  # a mistyped name must not wait for the scorer
    return lambda: load_encoder(embedder, device=device, progress=progress)


def _parts(material: Material, each_once: bool) -> tuple[Part, Part]:
    def card(case_id: str) -> Case:
        return material.cards.get(case_id) or Case()

    same = [each for each in material.candidates or [] if each.is_same]
    pairs = [Pair(each.low.text, each.high.text, each.low.case_id, card(each.low.case_id)) for each in same]
    if each_once:  # a pair without a similarity is one that a person made
        pairs = most_without_repeats(
            pairs, [1 if each.similarity is None else each.similarity for each in same]
        )
        material.left_out["pairs_sharing_a_sentence"] = len(same) - len(pairs)
    sentences = [
        Labelled(entry.text, bool(entry.is_high), entry.case_id, card(entry.case_id))
        for entry in material.entries.values()
    ]
    train, test = (
        Part(
            tuple(each for each in sentences if material.is_test[each.case_id] == is_test),
            tuple(each for each in pairs if material.is_test[each.case_id] == is_test),
        )
        for is_test in (False, True)
    )
    return train, test


def _warn_of_gaps(result: PairsResult, material: Material, share: float) -> None:
    if not result.pairs:
        warn(
            f"{material.name} gives no pair: no case has a low and a high sentence that tell the same facts. "
            f"Mark some in {result.spreadsheet}, or add articles."
        )
    elif share and not result.test.pairs:
        warn("no pair is left for testing. That takes two cases with pairs; with those, --seed splits again.")
