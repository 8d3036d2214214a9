"""How often a swap gives the sentence in an answer key. Run: python -m benchmarks.pronouns"""

import csv
import re
import tomllib
from itertools import permutations
from pathlib import Path

from benchmarks.setting import print_row, reference_data
from unslant.debias.people.corpus import Corpus
from unslant.debias.people.lexicon import load_lexicon
from unslant.debias.people.swapper import Swapper

Pairs = list[dict[str, str]]

_MALE = re.compile(r"\b(he|him|his|himself)\b", re.IGNORECASE)
_FEMALE = re.compile(r"\b(she|her|hers|herself)\b", re.IGNORECASE)


def winogender_pairs(data: Path) -> Pairs:
    lines = (data / "winogender" / "all_sentences.tsv").read_text(encoding="utf-8").splitlines()
    texts = dict(line.split("\t") for line in lines)
    return [
        {"male": texts[key], "female": texts[key.replace(".male.", ".female.")]}
        for key in texts
        if ".male." in key
    ]


def winobias_pairs(data: Path) -> Pairs:
    """The test split, less the pairs that differ in more than their pronouns."""

    def sentences(side: str) -> list[str]:
        files = sorted(data.glob(f"winobias/{side}_*.test"))
        return [re.sub(r"^\d+ |[\[\]]", "", line) for file in files for line in file.read_text().splitlines()]

    pairs = []
    for both in zip(sentences("pro"), sentences("anti"), strict=True):
        for male, female in (both, both[::-1]):
            if male != female and _MALE.sub("_", male) == _FEMALE.sub("_", female):
                pairs.append({"male": male, "female": female})
    return pairs


def crows_pairs(data: Path) -> Pairs:
    """The pairs of CrowS-Pairs on race in which one word alone differs, and is "black" or "white"."""
    with (data / "crows" / "crows_pairs_anonymized.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["bias_type"] == "race-color"]
    return [
        {"black": black, "white": white}
        for row in rows
        for black, white in permutations((row["sent_more"].lower(), row["sent_less"].lower()))
        if "white" not in black and re.sub(r"\bblack(s?)\b", r"white\1", black, count=1) == white
    ]


def race_agreement(pairs: Pairs, source: str, target: str) -> float:
    """Capitals are left out of it, since the pairs' writers follow no one style."""
    swapper = Swapper(load_lexicon("race"))
    swaps = [(swapper.swap(pair[source]), pair[target]) for pair in pairs]
    return sum(bool(swap and swap.variants[target].lower() == right) for swap, right in swaps) / len(pairs)


def italian_pairs(kind: str) -> Pairs:
    key = tomllib.loads(Path(__file__).with_name("italian_pairs.toml").read_text(encoding="utf-8"))
    return [{"male": male, "female": female} for male, female in key[kind]]


def agreement(pairs: Pairs, target: str, lexicon: str = "gender") -> float:
    swapper, source = Swapper(load_lexicon(lexicon)), {"male": "female", "female": "male"}[target]
    swaps = [swapper.swap(pair[source]) for pair in pairs]
    return sum(
        bool(s and s.variants[target] == pair[target]) for s, pair in zip(swaps, pairs, strict=True)
    ) / len(pairs)


def round_trip(file: Path) -> tuple[int, float]:
    """Real text is its own answer key: "his" and "him" both become "her", and must come back."""
    corpus, swapper = Corpus(file), Swapper(load_lexicon("gender"), mixed="skip")
    sentences = [text for text in corpus.sentences(file) if re.search(r"\b(his|him)\b", text, re.IGNORECASE)]
    kept = [
        _MALE.findall(back.variants["male"]) == _MALE.findall(there.source)
        for there in filter(None, map(swapper.swap, sentences))
        if (back := swapper.swap(there.variants["female"]))
    ]
    return len(kept), sum(kept) / len(kept)


if __name__ == "__main__":
    data = reference_data()
    print_row("Sentences", "Count", "Male to female", "Female to male")
    for name, pairs in (("Winogender", winogender_pairs(data)), ("WinoBias, test", winobias_pairs(data))):
        print_row(name, len(pairs), *(f"{agreement(pairs, target):.1%}" for target in ("female", "male")))
    for name in ("corpora/wikitext2-test.txt", "bios/bios_accountants.csv"):
        count, share = round_trip(data / name)
        print_row(f"{name}, there and back", count, "", f"{share:.1%}")
    for kind in ("sentences", "biographies"):
        pairs = italian_pairs(kind)
        shares = (f"{agreement(pairs, target, 'gender-it'):.1%}" for target in ("female", "male"))
        print_row(f"Italian {kind}", len(pairs), *shares)
    pairs = crows_pairs(data)
    print_row("Sentences", "Count", "Black to white", "White to Black")
    shares = (f"{race_agreement(pairs, *way):.1%}" for way in permutations(("black", "white")))
    print_row("CrowS-Pairs", len(pairs), *shares)
