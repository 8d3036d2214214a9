"""Label sentences or pairs with a classifier that `train classifier` saved."""

import json
from argparse import ArgumentParser, Namespace

from unslant.cli import options
from unslant.cli.status import Status


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("classifier", metavar="CLASSIFIER", help="its folder")
    parser.add_argument("file", metavar="FILE", help="a sentence a line, a table, or -")
    options.add_text_columns(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object for each row")
    parser.add_argument("--model", metavar="MODEL", help="the classifier's frozen encoder, if it has moved")
    options.add_running(parser)


def run(arguments: Namespace, status: Status) -> None:
    from unslant import UnslantError, load_classifier
    from unslant.cli.terminal import one_line
    from unslant.reproduce.classifiers.examples import Columns, parts_of, read_examples

    rows = read_examples(arguments.file, Columns(tuple(arguments.text)), labelled=False)
    classifier = load_classifier(
        arguments.classifier,
        arguments.model,
        device=arguments.device,
        trust_remote_code=arguments.trust_remote_code,
        progress=status,
    )
    if rows.are_pairs != classifier.takes_pairs:
        remedy = (
            "pairs. Name its two columns" if classifier.takes_pairs else "single sentences. Name one column"
        )
        raise UnslantError(f"{rows.name} does not suit this classifier, which takes {remedy} with --text.")
    found = classifier.probabilities(rows.texts, status)
    status.stop()
    for text, chances in zip(rows.texts, found, strict=True):
        label = classifier.labels[chances.argmax()]
        if arguments.json:
            probabilities = dict(zip(classifier.labels, chances.tolist(), strict=True))
            print(
                json.dumps({"text": text, "label": label, "probabilities": probabilities}, ensure_ascii=False)
            )
        else:
            print(one_line(label), f"{chances.max():.3f}", *map(one_line, parts_of(text)), sep="\t")
