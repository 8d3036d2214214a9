"""The tables and figures of Liang et al. (2020). Run the same command again to resume."""

import json
from argparse import ArgumentParser, Namespace

from unslant.cli import options
from unslant.cli.status import Status

_PASSED_ON = (
    *("scale", "model", "pooling", "elmo", "word_vectors", "protocol", "seed", "keep_work", "force"),
    *("device", "trust_remote_code"),
)


def add_arguments(parser: ArgumentParser) -> None:
    options.add_data(parser, "the folder that `unslant data fetch` filled")
    parser.add_argument(
        "--scale",
        default="cpu",
        help="smoke (a minute), cpu (default: about two hours on 2 cores), or paper (its own settings)",
    )
    options.add_protocol(parser)
    options.add_seed(parser)
    models = parser.add_argument_group("encoders")
    models.add_argument("--model", metavar="MODEL", help="a transformer in place of BERT")
    options.add_pooling(models, "pooler for BERT, and otherwise the model's own")
    models.add_argument("--elmo", metavar="DIR", help="ELMo's options.json and weights, for its columns")
    options.add_word_vectors(models)
    options.add_running(models)
    output = parser.add_argument_group("output")
    output.add_argument("--out", metavar="DIR", help="for the report (default: sent-debias-SCALE)")
    output.add_argument("--force", action="store_true", help="replace what unslant wrote in DIR")
    output.add_argument(
        "--keep-work", action="store_true", help="keep the tuned models and vectors, for another --protocol"
    )
    output.add_argument("--json", action="store_true", help="print one object")


def run(arguments: Namespace, status: Status) -> None:
    from unslant import reproduce_sent_debias
    from unslant.cli.tables import print_grids, print_sentences
    from unslant.reproduce.sent_debias.grids import lead, sent_debias_grids
    from unslant.reproduce.sent_debias.report import as_json

    data, out = options.take_data(arguments), arguments.out or f"sent-debias-{arguments.scale}"
    result = reproduce_sent_debias(
        data, out, progress=status, **{name: getattr(arguments, name) for name in _PASSED_ON}
    )
    status.note(f"Wrote {out}")
    status.stop()
    if arguments.json:
        print(json.dumps(as_json(result)))
    else:
        print_sentences([*lead(result), ""])
        print_grids(sent_debias_grids(result))
        print(f"Settings: {result.signature}")
