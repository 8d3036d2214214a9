import pytest
from hypothesis import given
from hypothesis import strategies as st

from unslant.debias.people.corpus import Corpus

CORPUS = Corpus()


def split(text):
    return list(CORPUS.split(text))


@pytest.mark.parametrize(
    "sentences",
    [
        ["It rained.", "Who cares?", "Nobody!"],
        ["Dr. Finch met Mr. J. Orme in the U.S. Senate.", "It cost 3.50."],
        ['"Why?" he asked.', '"Because," she said.'],
        ["“It is late.”", "She left."],
        ["It was ... odd .", "Then it stopped ."],
        ["he left.", "she stayed."],
        ["So did I.", "(umm) Then we ate."],
    ],
)
def test_boundaries(sentences):
    assert split(" ".join(sentences)) == sentences


@given(st.text(alphabet='aB .?!"”(\n', max_size=40))
def test_only_space_is_lost(text):
    parts = split(text)
    assert "".join("".join(parts).split()) == "".join(text.split())
    assert all(part and part == part.strip() for part in parts)
