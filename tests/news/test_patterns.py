import pytest

from unslant import UnslantError
from unslant.news.patterns import Line, compiled, word_lists

LINE = Line("Ieri Anna, 54 anni, E' stata uccisa dall’ex?")


@pytest.mark.parametrize(
    ("pattern", "found"),
    [
        ("è stata uccis*", ["E' stata uccisa"]),
        ("ann[ai]", ["Anna", "anni"]),
        ("ann", []),
        ("# anni|ieri", ["Ieri", "54 anni"]),
        ("anna (_|,){0,4} è", ["Anna, 54 anni, E'"]),
        ("@killed @da", ["uccisa dall’"]),
        ("ann* !(, #)", ["anni"]),
        ("^ _", ["Ieri"]),
        ("ex \\? $", ["ex?"]),
    ],
)
def test_notation(pattern, found):
    assert [LINE.written(hit.start, hit.end) for hit in LINE.find(pattern)] == found


def test_a_named_part_is_remembered():
    [hit] = LINE.find("stata <verb: @killed>")
    assert LINE.written(*hit.parts["verb"]) == "uccisa"


@pytest.mark.parametrize(
    ("pattern", "message"), [("(uccisa", "brackets"), ("@killled", "Did you mean '@killed'")]
)
def test_a_broken_pattern_is_explained(pattern, message):
    with pytest.raises(UnslantError, match=message):
        compiled(pattern)


def test_no_word_list_matches_nothing_at_all():
    assert [name for name in word_lists() if compiled(f"@{name}").fullmatch("")] == []
