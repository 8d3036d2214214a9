"""Train a classifier of sentences or pairs, debias it before its last layer, and report what that costs."""

import json
from argparse import ArgumentParser, Namespace

from unslant.cli import options
from unslant.cli.status import Status

_PASSED_ON = (
    *("dev", "text", "label", "max_rows", "metric", "mode", "through_projection", "epochs", "batch_size"),
    *("learning_rate", "max_tokens", "logit_scale", "method", "k", "mixed", "column", "seat", "seed"),
    *("force", "device", "trust_remote_code"),
)


def add_arguments(parser: ArgumentParser) -> None:
    options.add_model(parser, pooling_default="model, its own; the paper has pooler", required=True)
    parser.add_argument("train", metavar="TRAIN", help="a table of texts and labels, or a GLUE task's folder")
    parser.add_argument("--out", required=True, metavar="DIR", help="the folder for the classifier")
    parser.add_argument("--force", action="store_true", help="replace what unslant wrote in DIR")
    parser.add_argument("--json", action="store_true", help="print one JSON object instead of tables")
    options.add_seat(parser)
    options.add_seed(parser)

    rows = parser.add_argument_group("examples")
    rows.add_argument(
        "--dev", metavar="FILE", help="rows to report on (default: the folder's dev.tsv, or a tenth of TRAIN)"
    )
    options.add_text_columns(rows)
    rows.add_argument("--label", metavar="NAME", help="the column of labels")
    rows.add_argument("--max-rows", type=int, metavar="N", help="train on a random N of the rows")
    rows.add_argument("--metric", help="accuracy (default), or matthews (default for CoLA)")

    training = parser.add_argument_group("training")
    training.add_argument(
        "--mode",
        help="fine-tune (default for a transformer); frozen, with a linear head (default for others); "
        "or lstm, on the frozen encoder's time steps",
    )
    training.add_argument(
        "--through-projection",
        action="store_true",
        help="fine-tune with the projection in place, as the other modes always train",
    )
    training.add_argument("--epochs", type=int, default=3, metavar="N", help="default: 3")
    training.add_argument("--batch-size", type=int, default=32, metavar="N", help="default: 32")
    training.add_argument("--learning-rate", type=float, metavar="RATE", help="default: 2e-5; for lstm 1e-3")
    training.add_argument("--max-tokens", type=int, metavar="N", help="cut longer texts while training")
    training.add_argument(
        "--logit-scale",
        type=float,
        default=20.0,
        metavar="FACTOR",
        help="on the normalised vector in fine-tuning (default: 20; the paper has 1)",
    )
    options.add_projection(parser)
    options.add_swapping(parser, several=True)


def run(arguments: Namespace, status: Status) -> None:
    from unslant import train_classifier
    from unslant.cli.tables import print_grids
    from unslant.reproduce.classifiers.result import classifier_grids

    result = train_classifier(
        arguments.model,
        arguments.train,
        arguments.out,
        attribute=arguments.attribute or "gender",
        corpus=arguments.corpus or None,
        pooling=arguments.pooling or "model",
        progress=status,
        **{name: getattr(arguments, name) for name in _PASSED_ON},
    )
    status.stop()
    if arguments.json:
        print(json.dumps(result.to_json()))
    else:
        print_grids(classifier_grids(result))
        print(f"Classifier: {result.folder}")
