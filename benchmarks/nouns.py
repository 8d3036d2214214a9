"""Derive the nouns for people and for things from WordNet 3.0. Run: python -m benchmarks.nouns FOLDER

The folder holds `data.noun`, `index.noun` and `cntlist.rev`, as in Debian's package wordnet-base.
"""

import re
import sys
import textwrap
from collections import Counter
from pathlib import Path

from unslant.debias.people import english

_PERSON = "18"  # WordNet's file noun.person
# Animals, artifacts, the body, food, natural objects, plants and substances.
_VISIBLE = {"05", "06", "08", "13", "17", "20", "27"}
_OFFENSIVE = re.compile(";u (06718862|06717170|07124340)")  # used as a slur, an insult or an obscenity


def nouns(folder: Path) -> dict[str, list[str]]:
    """Sort words by their commonest sense. An agent noun counts if it can mean a person, and no thing."""
    found: dict[str, list[str]] = {"people": [], "things": []}
    synsets = {line[:8]: line for line in _entries(folder / "data.noun")}
    uses: Counter[tuple[str, str]] = Counter()  # in the tagged corpus, by word and part of speech
    for line in _entries(folder / "cntlist.rev"):
        key, _, count = line.split()
        uses[key.split("%")[0], key.split("%")[1][0]] += int(count)
    for line in _entries(folder / "index.noun"):
        word, _, count, *rest = line.split()
        senses = [synsets[offset] for offset in rest[-int(count) :]]  # the commonest first
        kinds = [sense[9:11] for sense in senses if " @i " not in sense]  # not the names of single people
        if not re.fullmatch("[a-z]{3,}", word) or not kinds or _OFFENSIVE.search(senses[0]):
            continue
        is_agent = _PERSON in kinds and bool(re.search("(er|or|ist|ant|ent|ee|ian|man)$", word))
        is_noun = uses[word, "1"] >= max(uses[word, "2"], uses[word, "3"] + uses[word, "5"])
        if is_noun and (kinds[0] == _PERSON or (is_agent and not _VISIBLE.intersection(kinds))):
            found["people"].append(word)
        elif kinds[0] in _VISIBLE and english.is_ordinary_word(word):
            found["things"].append(word)
    return found


def _entries(file: Path) -> list[str]:
    return [line for line in file.read_text().splitlines() if not line.startswith(" ")]


if __name__ == "__main__":
    source = Path(sys.argv[1])
    notice = [line for line in (source / "data.noun").read_text().splitlines() if line.startswith(" ")]
    lines = [
        "# Nouns for people and for things, derived from WordNet 3.0 by benchmarks/nouns.py. Its notice:"
    ]
    lines += [re.sub(r"^ +\d+", "#", line).rstrip() for line in notice]
    for name, words in nouns(source).items():
        lines += [f'\n{name} = """', *textwrap.wrap(" ".join(words), 110), '"""']
    Path(english.__file__).with_name("nouns.toml").write_text("\n".join(lines) + "\n")
