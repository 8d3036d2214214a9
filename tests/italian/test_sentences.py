from pathlib import Path

import pytest

from unslant import swap_corpus
from unslant.news.reading.article import Article
from unslant.news.reading.split import split_article

LINES = Path(__file__).with_name("sentences.txt").read_text(encoding="utf-8").splitlines()


@pytest.mark.parametrize("case", [line.replace("⏎", "\n") for line in LINES if not line.startswith("#")])
def test_doubtful_stops(case):
    article = Article.from_text(case.replace("|", " ").replace("¦", ""))
    assert [sentence.text for sentence in split_article(article)] == case.replace("¦", "|").split("|")


def test_a_corpus_is_split_as_an_article_is(tmp_path):
    sentences = ["Il ragazzo è all'osp. Maggiore.", "Il nonno vive nella scala C.", "Il padre è partito."]
    (tmp_path / "a.txt").write_text("{}{} {}".format(*sentences), encoding="utf-8")
    assert [each.source for each in swap_corpus(tmp_path, "gender-it")] == sentences
