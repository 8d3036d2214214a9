"""The authors' layout: a model-written corpus in it, and their own files."""

import json

import pytest

from tests.news.scorer.support import write_json_lines
from tests.news.study.pairs.support import ALONE, GARAGE, KITCHEN, TRIAL, never, pairs_of, sentences, texts
from tests.support import write_lines
from unslant import UnslantError
from unslant.news import corpus
from unslant.news.corpus import AUTHORS_NAMES, corpus_file
from unslant.news.study.pairs.pairing import each_once
from unslant.news.study.pairs.reading import ALIGNMENTS, aligned_pairs

CROSSED = (KITCHEN[0], TRIAL[1])
GROUPS = [
    {
        "event": 1,
        "sentence": [*CROSSED, TRIAL[1], KITCHEN[1]],
        "blame_perc": ["low", "high", "high", "high"],
        "split": ["train+dev", "train+dev", "train+dev", "test"],
    },
    {"event": 2, "sentence": GARAGE, "blame_perc": ["low", "high"], "split": ["test", "test"]},
]


@pytest.fixture
def rpt(tmp_path):
    folder = tmp_path / "reference" / "rpt"
    for name in ("output/preproc", "output/align", "data"):
        (folder / name).mkdir(parents=True)
    perception = dict.fromkeys(AUTHORS_NAMES.values(), 0.4)
    gold = {"split": "test", "sentence": ALONE, "perception": perception, "meta": {"event_id": 3}}
    silver = {
        case: [{"sentence": text, "blame_perception": "low"} for text in own]
        for case, own in ((1, KITCHEN + TRIAL), (2, GARAGE))
    }
    for name, rows in ((corpus.GOLD, [gold]), (corpus.SILVER, [silver]), (ALIGNMENTS, GROUPS)):
        write_json_lines(folder / name, rows)
    write_lines(folder / "data/split_main.events.csv", ["event:id,weapon", "1,corda"])
    return folder


def test_aligned_pairs_keep_repeats_and_stay_within_a_split(rpt):
    pairs = aligned_pairs(rpt.parent)
    assert [(pair.low, pair.high) for pair in pairs] == [CROSSED, CROSSED, GARAGE]
    assert [(pair.case_id, pair.case.weapon) for pair in pairs[1:]] == [("1", "corda"), ("2", None)]


def test_their_labels_and_alignments_are_used_unless_relabelled(rpt, tmp_path):
    theirs = pairs_of(rpt.parent, tmp_path / "theirs", scorer=never)
    assert (texts(theirs), theirs.left_out) == ({CROSSED, GARAGE}, {"repeated_pairs": 1})
    ours = pairs_of(rpt, tmp_path / "ours", relabel=True)
    assert texts(ours) == {KITCHEN, TRIAL, GARAGE}
    assert [sentences(result)[ALONE].is_high for result in (theirs, ours)] == [True, False]
    assert (theirs.is_proposed, ours.is_proposed) == (False, True)


def test_a_damaged_alignment_is_named(rpt):
    write_json_lines(rpt / ALIGNMENTS, [GROUPS[0], GROUPS[1] | {"split": ["test"]}])
    with pytest.raises(UnslantError, match="line 2: not the authors' format"):
        aligned_pairs(rpt)


@pytest.fixture(scope="module")
def aligned(data):
    return aligned_pairs(data)


def published(data, kind):
    file = corpus_file(data, ALIGNMENTS).with_suffix(f".{kind}.jsonl")
    rows = map(json.loads, file.read_text(encoding="utf-8").split("\n")[:-1])
    return [(str(row["event"]), row["sentence_low"], row["sentence_high"]) for row in rows]


def test_the_alignments_give_the_published_pairs(data, aligned):
    assert len(aligned) == 2571
    assert [(pair.case_id, pair.low, pair.high) for pair in aligned] == published(data, "combinations")
    assert all(pair.case.year for pair in aligned)


def test_the_published_304_repeat_sentences_and_leave_room(data, aligned):
    theirs = published(data, "uniq_combinations")
    used = {text for _, low, high in theirs for text in (low, high)}
    assert (len(theirs), len(used)) == (304, 604)
    assert len(each_once([pair for pair in aligned if used.isdisjoint((pair.low, pair.high))])) == 38


def test_each_sentence_once_finds_more_than_the_published_304(aligned):
    chosen = each_once(aligned)
    assert len(chosen) == 336
    assert len({text for pair in chosen for text in (pair.low, pair.high)}) == 2 * 336
