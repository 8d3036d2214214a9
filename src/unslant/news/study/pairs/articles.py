"""A folder of articles, with a subfolder for each case."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from unslant.core.errors import UnslantError, warn
from unslant.core.files.lines import format_suffix
from unslant.core.progress import Progress
from unslant.italian.patterns import Line
from unslant.news.case import load_case
from unslant.news.guard.check import MAX_CHARS
from unslant.news.reading.article import read_article
from unslant.news.reading.split import split_article
from unslant.news.study.pairs.material import Entry, Material, tidied
from unslant.news.study.pairs.output import is_output_folder

_ARTICLES = {".txt", ".text", ".docx", ".html", ".htm", ".xhtml", ".md", ".markdown"}
_CARDS = {".toml", ".json"}
_CARD_STEMS = {"case", "caso", "card", "scheda"}
_CLUTTER = {"thumbs.db", "desktop.ini", "__macosx"}
_PAGE_PARTS = ("_files", "_file")  # the folder that a browser saves beside a page, in English and Italian
# Any other sentence would be low for want of a crime, and teach a rewriter to invent one.
ON_TOPIC = "@crime|@blow|@abused|@quarrel|uccis*|uccid*|ammazz*|omicid*|vittim*|mor[itìu]*"
_MIN_WORDS = 3


@dataclass(frozen=True)
class _CaseFiles:
    name: str
    articles: list[Path]
    card: Path | None


def read_articles(folder: Path, *, all_sentences: bool, progress: Progress) -> Material:
    material, cases = Material("articles", str(folder)), _cases(folder)
    done, total = 0, sum(len(case.articles) for case in cases)
    for case in cases:
        case_id = material.case_named(case.name)
        material.add_card(case_id, load_case(case.card), str(case.card))
        for file in case.articles:
            progress("Reading articles", done := done + 1, total)
            for sentence in split_article(read_article(file)):
                entry = Entry(sentence.text, case_id, article=tidied(file.relative_to(folder).as_posix()))
                if reason := _unfit(sentence.text, all_sentences):
                    material.left_out[reason] += 1
                elif material.add(entry, str(file)) is not entry:
                    material.left_out["repeated_sentences"] += 1
    if not material.entries:
        raise UnslantError(
            f"{folder}: no sentence of {_MIN_WORDS} words or more names violence or a death in Italian. "
            "Check the articles, or keep other sentences too with --all-sentences."
        )
    return material


def _unfit(text: str, all_sentences: bool) -> str | None:
    if len(text) > MAX_CHARS:
        return "too_short_or_long"
    line = Line(text)
    if sum(token.is_word for token in line.tokens) < _MIN_WORDS:
        return "too_short_or_long"
    return None if all_sentences or line.has(ON_TOPIC) else "off_topic"


def _cases(folder: Path) -> list[_CaseFiles]:
    files = list(_files(folder))
    subfolders: dict[Path, list[Path]] = defaultdict(list)
    for file in files:
        if file.parent != folder:
            subfolders[folder / file.relative_to(folder).parts[0]].append(file)
    cases = [
        _CaseFiles(subfolder.name, articles, _card([file for file in own if file.parent == subfolder]))
        for subfolder, own in subfolders.items()
        if (articles := _with_suffix(own, _ARTICLES))
    ]
    cases += _loose_cases(folder, [file for file in files if file.parent == folder], is_alone=not cases)
    if not cases:
        raise UnslantError(
            f"{folder} holds no .txt, .docx, .html or .md article. "
            "Put each case's articles in a subfolder, or name a table."
        )
    used = {file for case in cases for file in (*case.articles, case.card)}
    if unread := [file for file in files if file not in used]:
        warn(
            f"{folder}: {len(unread)} file(s) were not read, such as {unread[0].relative_to(folder)}. "
            "An article is a .txt, .docx, .html or .md file, and a card is case.toml or case.json beside it."
        )
    return cases


def _loose_cases(folder: Path, files: list[Path], *, is_alone: bool) -> list[_CaseFiles]:
    """Articles outside any subfolder. Only a card beside them shows that they tell of one case."""
    articles = _with_suffix(files, _ARTICLES)
    cards = {card.stem: card for card in _with_suffix(files, _CARDS)}
    if articles and is_alone and (card := _card(files, by_name_only=True)):
        return [_CaseFiles(folder.resolve().name, articles, card)]
    if articles:
        warn(
            f"{folder}: {len(articles)} article(s) lie in no subfolder, such as {articles[0].name}, "
            "so each counts as a case of its own. Put those that tell of one case in one subfolder."
        )
    return [_CaseFiles(article.name, [article], cards.get(article.stem)) for article in articles]


def _card(files: list[Path], *, by_name_only: bool = False) -> Path | None:
    cards = [card for card in _with_suffix(files, _CARDS) if card.stem.lower() in _CARD_STEMS]
    cards = cards or ([] if by_name_only else _with_suffix(files, {".toml"}))
    if len(cards) > 1:
        raise UnslantError(f"{cards[0].parent} has two cards, {cards[0].name} and {cards[1].name}. Keep one.")
    return cards[0] if cards else None


def _with_suffix(files: list[Path], suffixes: set[str]) -> list[Path]:
    return [file for file in files if format_suffix(file) in suffixes]


def _files(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """In order of name, through links, and without what programs leave behind."""
    if folder.resolve() in above or is_output_folder(folder):
        return
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise UnslantError(f"{folder} cannot be read: {error.strerror}. Check its permissions.") from error
    pages = {page.stem + ending for page in _with_suffix(paths, _ARTICLES) for ending in _PAGE_PARTS}
    for path in paths:
        if path.name.startswith((".", "~$")) or path.name.lower() in _CLUTTER or path.name in pages:
            continue
        if path.is_dir():
            yield from _files(path, (*above, folder.resolve()))
        elif path.is_file() or not path.exists():  # a broken link is told of; a pipe would never end
            yield path
