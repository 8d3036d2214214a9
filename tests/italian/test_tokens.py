import pytest
from hypothesis import given
from hypothesis import strategies as st

from unslant.italian.tokens import canonical, quotations, tokenize

PLAIN = 'È stata uccisa dall\'ex, perché voleva "andarsene".'


@pytest.mark.parametrize(
    "typed",
    [
        "E' stata uccisa dall’ex, perchè voleva “andarsene”.",
        "E’ STATA UCCISA DALL'EX, PERCHE' VOLEVA «ANDARSENE».",
        "E ' stata uccisa dall ’ ex , perché voleva `` andarsene '' .",
        "È\x88 stata uccisa dall'\x80\x99ex, perché voleva „andarsene“.",
        "E\u0300 stata uc\u00adcisa\u00a0dall'ex, perché voleva 'andarsene'.",
        'È stata **uccisa** [dall\'ex](https://example.org/a), perché voleva "andarsene".',
    ],
)
def test_every_typing_has_one_canonical_spelling(typed):
    assert canonical(typed) == canonical(PLAIN) == PLAIN.lower()


@pytest.mark.parametrize(
    ("text", "quoted"),
    [
        ("Disse: «Basta», e poi «addio».", ["«Basta»", "«addio»"]),
        ("«Mi disse “vattene” e uscì», racconta.", ["«Mi disse “vattene” e uscì»"]),
        ("non lo sapevo», ha detto.", ["non lo sapevo»"]),
        ("Ha detto: «Non lo sapevo.", ["«Non lo sapevo."]),
        ("Un po' dell'oro degli anni '90 e' sparito.", []),
    ],
)
def test_quotations(text, quoted):
    assert [text[start:end] for start, end in quotations(text)] == quoted


@given(st.text(st.sampled_from("aeEè l'’`\"«»“”.,-*_[]()9\x80\x99\n") | st.characters(), max_size=40))
def test_tokens_are_in_order_and_point_into_the_text(text):
    end = 0
    for token in tokenize(text):
        assert end <= token.start < token.end
        assert text[token.start : token.end] == token.text
        end = token.end
