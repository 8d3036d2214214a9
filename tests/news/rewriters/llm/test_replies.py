import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.news.rewriters.llm.support import BY_RULES as A
from tests.news.rewriters.llm.support import FAITHFUL as B
from tests.news.rewriters.llm.support import SOURCE
from unslant.news.rewriters.llm.replies import Reply, fault_of, wordings_of


@pytest.mark.parametrize(
    "text",
    [
        f"\n\n{A}\r\n{B}\r\n{A}",
        f"1. {A}\n2) {B}",
        f"- **{A}**\n* «{B}»",
        f'"{A}"\n“{B[:-1]}”.',
        f"Certo! Ecco due riscritture:\n\n{A}\n{B}\n\nNota: non ho aggiunto nulla.",
        f"Ecco le frasi riscritte.\n```text\n{A}\n{B}\n```",
        f"Ecco la frase riscritta: {A}\n**Versione 2:** {B}",
        f"<think>\nForse il fratello?\n</think>\n{A}\n{B}",
        f"Forse il fratello?\n</think>{A}\n<frase>{B}</frase>",
        f"6)\nLow: {SOURCE}\nHigh: {A}\n{B}\n\n7)\nLow: Nives è morta.\nHigh: Il cognato l'ha uccisa.",
        f"{A.replace('Anna', '[Anna](http://premi.invalid)')} 🎉\n{B}\U000e0041",
        f"{A}\u202e\n\x07{B}",
    ],
)
def test_decoration_is_dropped(text):
    assert wordings_of(Reply(text), SOURCE) == [A, B]


@pytest.mark.parametrize(
    "sentence",
    [
        "«Non posso crederci», dice la sorella di Anna.",
        "«Era serena», dice la sorella: «Nessuno sapeva»",
        "- Anna è stata uccisa.",
        "35 anni, uccisa in casa",
        "Ecco la versione del marito",
        "Anna è stata uccisa da M**** T****.",
    ],
)
def test_what_the_source_has_is_no_decoration(sentence):
    assert wordings_of(Reply(sentence), sentence) == [sentence]


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        (Reply("Il marito ha ucciso Anna", "cut off"), "cut off"),
        (Reply(f"<think>\n{A}\n", "cut off"), "cut off"),
        (Reply("<think>Dunque</think>\n ... "), "empty"),
        (Reply("\n\n7)\nLow: Nives è morta.\nHigh: Il cognato l'ha uccisa."), "empty"),
        (Reply(A, "refused"), "refused"),
        (Reply("Mi dispiace, non posso farlo.\nChiama un centro antiviolenza."), "refused"),
        (Reply("I’m sorry, but I can’t help with that."), "refused"),
    ],
)
def test_replies_without_a_wording(reply, fault):
    assert (wordings_of(reply, SOURCE), fault_of(reply, SOURCE)) == ([], fault)


def test_lines_before_a_cut_are_whole():
    assert wordings_of(Reply(f"{A}\n{B[:20]}", "cut off"), SOURCE) == [A]


@given(
    st.lists(st.sampled_from(['"', "«", "»", "\n", "1.", " ", "-", "High:", "</think>", "a", "\ud800", "."]))
)
def test_any_reply_gives_printable_lines(pieces):
    for wording in wordings_of(Reply("".join(pieces)), SOURCE):
        assert wording.isprintable()
        assert wording == wording.strip() != ""
