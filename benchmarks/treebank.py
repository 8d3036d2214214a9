"""The Italian analysis beside a treebank. Run: python -m benchmarks.treebank it-universal-test.conll

The file is the Italian part of the Universal Dependency Treebank 2.0 (McDonald et al. and Bosco et al. 2013),
which NLTK's data holds as `universal_treebanks_v20`. The analysis gets raw sentences, and no vocabulary.
"""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.setting import print_row
from unslant.italian.analysis import Analysis

# The treebank's tags are coarser: it has one for conjunctions, and calls a copula a verb. Its possessives are
# adjectives, where Universal Dependencies has determiners.
COARSE = {"PNOUN": "PROPN", "AUX": "VERB", "CCONJ": "CONJ", "SCONJ": "CONJ"}
RELATIONS = {"nsubj": "Subjects", "nsubjpass": "Subjects", "dobj": "Objects"}
CLITIC = re.compile(r"l[oaie']|gli|[cmstv]['i]|[cmnstv]e")


class Row(NamedTuple):
    start: int  # in the sentence's text
    form: str
    tag: str
    head: int
    relation: str


def sentences(file: Path) -> Iterator[tuple[str, list[Row]]]:
    for block in file.read_text(encoding="utf-8").strip().split("\n\n"):
        text, rows, is_joined = "", [], True
        for line in block.splitlines():
            _, form, _, _, tag, _, head, relation, *_ = line.split("\t")
            text += "" if is_joined or form in tuple(",.;:!?)") else " "
            tag = "DET" if relation == "poss" else COARSE.get(tag, tag)
            rows.append(Row(len(text), form, tag, int(head) - 1, relation))
            is_split = form.endswith("-") and len(form) > 1  # "esser-", before its pronoun
            text += form.removesuffix("-") if is_split else form
            is_joined = is_split or form == "(" or bool(re.search(r"[b-df-nq-tvz]'$", form))
        yield text, rows


def compare(text: str, rows: list[Row]) -> Iterator[tuple[str, bool, str]]:
    """Yield what was measured, whether it was right, and the word in question."""
    analysis = Analysis(text)
    places = {analysis.text.token(at).start: at for at in range(len(analysis.words))}
    for row in rows:
        if row.start in places and row.tag not in (".", "X"):
            tag = analysis.words[places[row.start]].tag
            yield "Tags", COARSE.get(tag, tag) == row.tag, f"{row.form} {row.tag} {tag}"
    wanted = [row for row in rows if row.relation in RELATIONS and not CLITIC.fullmatch(row.form.lower())]
    matched = set()
    for clause in analysis.clauses:
        # The noun that a participle describes is no subject to the treebank, unless it follows.
        is_described = clause.form == "participle" and clause.subject and clause.subject.first < clause.verb
        for name, phrase in (
            ("Subjects", None if is_described else clause.subject),
            ("Objects", clause.object),
        ):
            if phrase is None:
                continue
            # The treebank marks the "che" that stands for an antecedent.
            part = clause.opener if phrase in clause.antecedents else phrase
            right = [
                row
                for row in wanted
                if RELATIONS[row.relation] == name
                and part.first <= places.get(row.start, -1) < part.stop
                and clause.first <= places.get(rows[row.head].start, -1) <= clause.verb
            ]
            matched.update(right)
            words = analysis.text.words
            yield f"{name}: precision", bool(right), f"{words[phrase.head]} < {words[clause.verb]}"
    for row in wanted:
        yield f"{RELATIONS[row.relation]}: recall", row in matched, f"{row.form} < {rows[row.head].form}"


if __name__ == "__main__":
    counts = Counter(
        (name, is_right) for each in sentences(Path(sys.argv[1])) for name, is_right, _ in compare(*each)
    )
    print_row("Measure", "Count", "Right")
    for name in sorted({name for name, _ in counts}, reverse=True):
        total = counts[name, True] + counts[name, False]
        print_row(name, f"{total:,}", f"{counts[name, True] / total:.1%}")
