"""`make_pairs`, from top to bottom: read, label, propose, split and write."""

import os
from collections import Counter, defaultdict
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
from unslant.news.study.pairs import pairing
from unslant.news.study.pairs.material import Material, PairOptions
from unslant.news.study.pairs.output import (
    SPREADSHEET,
    PairsResult,
    Part,
    check_output,
    lies_in,
    write_output,
)
from unslant.news.study.pairs.reading import read_material
from unslant.news.study.pairs.spreadsheet import write_sheet

MAX_ROWS = 100_000  # of the spreadsheet: sentences times partners
TEST_SHARE = 0.2


def make_pairs(
    data: StrPath,
    out: StrPath,
    *,
    scorer: Scorer | Callable[[], Scorer] = load_scorer,
    embedder: StrPath | Encoder = pairing.EMBEDDER,
    force: bool = False,
    device: str | None = None,
    progress: Progress = silent,
    **options: Any,
) -> PairsResult:
    """Pair sentences that tell the same facts with low and with high blame, and split them by case.

    Args:
        data: A folder of articles, a table of sentences, the corrected spreadsheet, or the authors' folder.
        out: The folder for the spreadsheet and the tables. `force` writes its files again.
        scorer: The perception scorer, or a function that loads it. It is needed only where labels lack.
        embedder, device: The model that compares meanings where pairs lack, and where it runs.
        progress: Is told how far the work is.
        **options: Those of `PairOptions`.
    """
    wanted = PairOptions(**options)
    share = TEST_SHARE if wanted.test_share is None else wanted.test_share
    folder = Path(out).expanduser()
    is_inside = lies_in(data, folder)
    check_output(folder, data, keeps_spreadsheet=is_inside, force=force)
    material = read_material(data, wanted, progress)
    keeps_spreadsheet = is_inside and material.kind == "spreadsheet"
    check_output(folder, data, keeps_spreadsheet=keeps_spreadsheet, force=force)

    settings: dict[str, Any] = {"data": material.name, "each_once": wanted.each_once}
    is_proposed = material.candidates is None
    if is_proposed:
        _check_rows(material, wanted.partners)
        encoder = _loader(embedder, device, progress)
        if signature := pairing.label_sentences(material, scorer, wanted.margin, progress):
            settings |= {"scorer": signature, "margin": wanted.margin}
        material.candidates = pairing.propose(material.entries.values(), encoder, wanted, progress)
        name = embedder.info.model if isinstance(embedder, Encoder) else str(embedder)
        settings |= {"embedder": name, "threshold": wanted.threshold, "partners": wanted.partners}
    if not material.is_test or wanted.test_share is not None or wanted.seed is not None:
        material.is_test = pairing.split_cases(material, share, wanted.seed or 0)
        settings |= {"test_share": share, "seed": wanted.seed or 0}
    for entry in material.entries.values():
        material.is_test.setdefault(entry.case_id, False)  # a case that people added

    train, test = _parts(material, wanted.each_once)
    spreadsheet = Path(data) if keeps_spreadsheet else folder / SPREADSHEET
    left_out = dict(sorted((+material.left_out).items()))
    result = PairsResult(folder, spreadsheet, material.kind, is_proposed, train, test, left_out, settings)
    _warn_of_gaps(result, material, share)
    write_output(result, None if keeps_spreadsheet else write_sheet(material, progress), force=force)
    return result


def _check_rows(material: Material, partners: int) -> None:
    sizes = Counter(entry.case_id for entry in material.entries.values()).values()
    # A sentence brings `partners` rows at most, and a case has most pairs when half of it is low.
    if (rows := sum(max(size, min(size * partners, size * size // 4)) for size in sizes)) > MAX_ROWS:
        raise UnslantError(
            f"{material.name}: {sum(sizes):,} sentences with {partners} partners each could fill "
            f"{rows:,} rows of the spreadsheet; the limit is {MAX_ROWS:,}. "
            f"Give fewer cases at a time, or `partners={MAX_ROWS // sum(sizes)}`."
        )


def _loader(embedder: StrPath | Encoder, device: str | None, progress: Progress) -> Callable[[], Encoder]:
    if isinstance(embedder, Encoder):
        return lambda: embedder
    progress(f"Loading {embedder}")
    locate(os.fspath(embedder))  # a mistyped name must not wait for the scorer
    return lambda: load_encoder(embedder, device=device, progress=progress)


def _parts(material: Material, once: bool) -> tuple[Part, Part]:
    cards = defaultdict(Case, material.cards)
    same = [each for each in material.candidates or [] if each.is_same]
    pairs = [Pair(each.low.text, each.high.text, each.low.case_id, cards[each.low.case_id]) for each in same]
    if once:  # a pair without a similarity is one that a person made
        pairs = pairing.each_once(pairs, [1 if each.similarity is None else each.similarity for each in same])
        material.left_out["pairs_sharing_a_sentence"] = len(same) - len(pairs)
    sentences = [
        Labelled(entry.text, bool(entry.is_high), entry.case_id, cards[entry.case_id])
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
        warn("no pair is left for testing. That takes two cases with pairs; with those, `seed=` splits anew.")
