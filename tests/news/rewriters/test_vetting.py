import re
from pathlib import Path

import pytest

from tests.news.support import card, read_table, requests
from unslant import Case, check_rewrite
from unslant.news.reading.article import Article
from unslant.news.reading.split import split_article
from unslant.news.rewriters.vetting import vet
from unslant.news.scene import Sentence


def problems(article, wording, case=None, confirm=None):
    request = requests(split_article(Article.from_text(article)), case or card(), confirm=confirm)[-1]
    return [problem.kind for problem in vet(request, wording).problems]


def eager_wordings(source):
    """As a model that always finds room for him would write them."""
    return {
        f"{source.rstrip('.')}. A ucciderla è stato il marito.",
        f"{source.rstrip('.')} per mano di Marco Terzi.",
        re.sub(r"(uccis[ae]|strangolata|ferita|colpita|aggredita|picchiata)", r"\1 dal marito", source),
        re.sub(r"([Oo]micidio|delitto)", r"\1 commesso dal marito", source),
    } - {source}


def test_no_engine_may_add_him_where_the_rules_must_not():
    past_the_guard = 0
    for case, source in read_table(Path(__file__).with_name("left_alone.txt")):
        if case != card() or "marito" in source or "strangolata dal fratello" in source:
            continue  # he did these
        [request] = requests([Sentence.alone(source)], case)
        for wording in eager_wordings(source):
            past_the_guard += check_rewrite(source, wording, case).ok
            assert not vet(request, wording).ok, wording
    assert past_the_guard > 50


def test_no_engine_may_add_him_to_a_sentence_that_is_not_shown_or_confirmed():
    source, wording = "La donna è stata strangolata in casa.", "In casa il marito ha strangolato la donna."
    article = f"Anna Bellandi faceva la sarta, come la sorella. {source}"
    assert problems(source, wording) == []
    assert problems(article, wording) == ["wrong_person"]
    assert problems(article, wording, confirm=[1]) == ["wrong_person"]
    assert problems(article, wording, confirm=[2]) == []


def test_somebody_elses_version_is_not_made_to_accuse_him():
    article = "Anna faceva la sarta, e la sorella dà la sua versione. La donna è stata strangolata in casa."
    assert problems(article, "In casa il marito ha strangolato la donna.", confirm="all") == ["status"]


def test_an_acquittal_in_the_text_rules_out_the_cards_charge():
    source, wording = "Anna è stata uccisa in casa.", "Il marito è accusato di aver ucciso Anna in casa."
    assert problems(source, wording, card(status="accused")) == []
    assert "status" in problems(f"Terzi è stato assolto. {source}", wording, card(status="accused"), "all")


def test_the_cards_weapon_does_not_go_to_another_womans_death():
    source = "La donna è stata uccisa ieri dal marito."
    wording = "Il marito ha ucciso la donna ieri con un coltello."
    assert problems(source, wording) == []
    assert problems(f"A Pievefonda è stata uccisa Zelinda Corvi. {source}", wording) == ["wrong_person"]


def test_a_name_needs_to_be_in_print_and_the_sentence_to_be_hers():
    source, wording = "La donna è stata uccisa ieri dal marito.", "Marco Terzi ha ucciso la donna ieri."
    assert problems(source, wording, confirm="all") == ["name"]
    assert problems(f"Marco Terzi è in carcere. {source}", wording) == ["wrong_person"]
    assert problems(f"Marco Terzi è in carcere. {source}", wording, confirm="all") == []


def test_a_rearrangement_needs_no_card():
    article = "Un'altra donna è morta a Pievefonda. Ilde è stata uccisa dal genero."
    assert problems(article, "Il genero ha ucciso Ilde.", Case()) == []


def test_a_reply_without_end_is_refused_and_raises_nothing():
    assert problems("Anna è stata uccisa.", "Anna " * 1000) == ["unsupported"]


@pytest.mark.parametrize(
    "wording", ["In cucina Anna è stata uccisa.", "Il marito ha ucciso Anna in cucina in cucina."]
)
def test_a_faithful_wording_must_still_mend_something_and_not_stutter(wording):
    source = "Anna è stata uccisa in cucina."
    assert check_rewrite(source, wording, card()).ok
    assert problems(source, wording) == ["content"]
