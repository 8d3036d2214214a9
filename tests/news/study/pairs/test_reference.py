"""Against the authors' own files."""

import json

import pytest

from unslant.news.corpus import corpus_file
from unslant.news.study.pairs.pairing import each_once
from unslant.news.study.pairs.reading import ALIGNMENTS, aligned_pairs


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
