"""Pair sentences that tell the same facts with low and high blame, and split them by case."""

import json
import os
import shlex
import subprocess
from argparse import ArgumentParser, Namespace

from unslant.cli import news_options
from unslant.cli.status import Status

_SETTINGS = (
    *("embedder", "column", "relabel", "all_sentences", "margin", "threshold", "partners"),
    *("each_once", "test_share", "seed", "force", "device"),
)
_LEFT_OUT = {
    "empty_rows": "rows without a sentence",
    "off_topic": "sentences that name no violence or death (--all-sentences keeps them)",
    "omitted_sentences": "sentences marked omit",
    "pairs_sharing_a_sentence": "pairs that would use a sentence again",
    "pairs_with_one_label": "pairs whose two sentences have the same label",
    "repeated_pairs": "repeated pairs",
    "repeated_sentences": "repeated sentences",
    "too_short_or_long": "sentences under 3 words or over 3,000 characters",
    "unanswered_pairs": "pairs with neither yes nor no",
    "within_margin": "sentences whose score is within the margin",
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "data",
        metavar="DATA",
        help="a folder of articles with a subfolder per case; a table with the columns sentence and case; "
        "the corrected spreadsheet; or a copy of gossminn/responsibility-perspective-transfer",
    )
    parser.add_argument(
        "--out", required=True, metavar="DIR", help="for the spreadsheet, pairs and sentences"
    )
    parser.add_argument("--force", action="store_true", help="write DIR's files again; corrections are kept")
    parser.add_argument("--json", action="store_true", help="print the summary as one JSON object")
    news_options.add_column(parser)
    group = parser.add_argument_group("labels")
    group.add_argument(
        "--relabel",
        action="store_true",
        help="use the scorer and proposals, not DATA's labels and alignments",
    )
    group.add_argument(
        "--all-sentences", action="store_true", help="keep articles' sentences that name no violence or death"
    )
    group.add_argument(
        "--margin", type=float, metavar="Z", help="leave out sentences scored nearer to 0 (default: 0)"
    )
    group = parser.add_argument_group("pairs")
    group.add_argument("--each-once", action="store_true", help="use each sentence in one pair at most")
    group.add_argument(
        "--threshold", type=float, metavar="S", help="the similarity that a proposal needs (default: 0.31)"
    )
    group.add_argument(
        "--partners", type=int, metavar="N", help="nearest sentences tried for each sentence (default: 10)"
    )
    group.add_argument(
        "--embedder",
        metavar="MODEL",
        help="compares meanings (default: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2)",
    )
    group = parser.add_argument_group("split by case (without these, a spreadsheet keeps its own)")
    group.add_argument("--test-share", type=float, metavar="SHARE", help="of the pairs (default: 0.2)")
    group.add_argument("--seed", type=int, metavar="N", help="chooses the test cases (default: 0)")
    news_options.add_scorer(parser)


def run(arguments: Namespace, status: Status) -> None:
    from unslant.news.study.pairs.run import make_pairs

    given = {name: value for name in _SETTINGS if (value := getattr(arguments, name)) is not None}
    scorer = news_options.scorer_loader(arguments, status)
    result = make_pairs(arguments.data, arguments.out, scorer=scorer, progress=status, **given)
    status.stop()
    if arguments.json:
        print(json.dumps(result.as_json(), ensure_ascii=False))
        return
    print(f"{'':5} {'cases':>7} {'low':>7} {'high':>7} {'pairs':>7}")
    for name, part in (("train", result.train), ("test", result.test)):
        print(f"{name:5}", *(f"{count:7,}" for count in part.counts().values()))
    print()
    for reason, count in result.left_out.items():
        print(f"Left out, {_LEFT_OUT[reason]}: {count:,}")
    print(f"{len(result.pairs):,} pairs: {result.folder / 'pairs.jsonl'}")
    if result.is_proposed:
        join = subprocess.list2cmdline if os.name == "nt" else shlex.join
        again = join([str(result.spreadsheet), "--out", str(result.folder), "--force"])
        print(f"They are proposals, and many will be wrong. Correct {result.spreadsheet}, then run:")
        print(f"  unslant study pairs {again}{' --each-once' * arguments.each_once}")
