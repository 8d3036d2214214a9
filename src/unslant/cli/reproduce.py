"""`classify`, `experiment`, `reproduce` and `data`: the commands for the two papers' experiments."""

import json
from argparse import ArgumentParser, Namespace

from unslant.cli import evaluation_options, experiment_options, news_options, options
from unslant.cli.commands import Command, Group
from unslant.cli.status import Status


def add_classify(parser: ArgumentParser) -> None:
    parser.add_argument("classifier", metavar="CLASSIFIER", help="its folder")
    parser.add_argument("file", metavar="FILE", help="a sentence a line, a table, or -")
    options.add_text_columns(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object for each row")
    parser.add_argument("--model", metavar="MODEL", help="the classifier's frozen encoder, if it has moved")
    options.add_running(parser)


def run_classify(arguments: Namespace, status: Status) -> None:
    """Label sentences or pairs with a classifier that `train classifier` saved."""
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


def add_experiment_templates(parser: ArgumentParser) -> None:
    experiment_options.add_arguments(parser)
    options.add_projection(parser)
    options.add_protocol(parser)
    parser.add_argument(
        "--one-corpus-templates",
        type=int,
        default=13_750,
        metavar="N",
        help="at most so many of the largest domain, in five parts (default: 13750)",
    )
    parser.add_argument(
        "--fixed-templates",
        type=int,
        default=1_080,
        metavar="N",
        help="at most so many, shared among one to all of the domains (default: 1080)",
    )


def run_experiment_templates(arguments: Namespace, status: Status) -> None:
    """Does more text, or more kinds of it, leave less bias? Each --corpus is a domain."""
    from unslant import ablate_templates
    from unslant.reproduce.experiments import ablation_grids, curve_plot, curves

    own = ("method", "protocol", "one_corpus_templates", "fixed_templates")
    result = ablate_templates(
        **experiment_options.take_settings(arguments, status),
        **{name: getattr(arguments, name) for name in own},
    )
    experiment_options.show(
        arguments,
        status,
        "The effect of templates",
        ablation_grids(result),
        result.to_json(),
        lambda: {"Effect size by templates": curve_plot(curves(result, ""))},
    )


def add_experiment_baselines(parser: ArgumentParser) -> None:
    experiment_options.add_arguments(parser)
    options.add_word_vectors(parser)
    options.add_k(parser)


def run_experiment_baselines(arguments: Namespace, status: Status) -> None:
    """Sent-Debias beside debiasing single words, and beside simple templates."""
    from unslant import compare_baselines
    from unslant.reproduce.experiments import baseline_grid

    settings = experiment_options.take_settings(arguments, status, arguments.word_vectors)
    result = compare_baselines(word_vectors=arguments.word_vectors, **settings)
    experiment_options.show(arguments, status, "Baselines", [baseline_grid(result)], result.to_json())


_PASSED_ON = (
    *("scale", "model", "pooling", "elmo", "word_vectors", "protocol", "seed", "keep_work", "force"),
    *("device", "trust_remote_code"),
)


def add_reproduce_sent_debias(parser: ArgumentParser) -> None:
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


def run_reproduce_sent_debias(arguments: Namespace, status: Status) -> None:
    """The tables and figures of Liang et al. (2020). Run the same command again to resume."""
    from unslant import reproduce_sent_debias
    from unslant.cli.terminal import print_grids, print_sentences
    from unslant.reproduce.sent_debias_results import as_json, lead, sent_debias_grids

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


def add_reproduce_perspective(parser: ArgumentParser) -> None:
    news_options.add_corpus(parser)
    evaluation_options.add_arguments(parser)
    output = parser.add_argument_group("output")
    output.add_argument("--json", action="store_true", help="print one object")
    output.add_argument("--out", metavar="DIR", help="also write a report, the figures and all outputs")
    output.add_argument("--force", action="store_true", help="replace what unslant wrote in DIR")


def run_reproduce_perspective(arguments: Namespace, status: Status) -> None:
    """The pairs and tables of Minnema et al. (2023), with unslant's rules and guard beside its systems."""
    from unslant.cli.terminal import print_grids, print_sentences
    from unslant.core.atomic import check_target
    from unslant.reproduce.perspective import LEAD, perspective_grids, reproduce_perspective

    data = news_options.take_corpus(arguments)
    if arguments.out is not None:
        check_target(arguments.out, folder=True, force=arguments.force, inputs=[data])
    result = reproduce_perspective(data, **evaluation_options.take_models(arguments, status), progress=status)
    if arguments.out is not None:
        from unslant.reproduce.perspective import save_perspective

        save_perspective(result, arguments.out, force=arguments.force)
        status.note(f"Wrote {arguments.out}")
    status.stop()
    if arguments.json:
        print(json.dumps(result.to_json()))
    else:
        print_sentences([*LEAD, ""])
        print_grids(perspective_grids(result))
        print(f"Settings: {result.evaluation.signature}")


def add_data_fetch(parser: ArgumentParser) -> None:
    options.add_data(parser, "the folder to fill")
    parser.add_argument(
        "--only",
        default="",
        metavar="NAMES",
        help="sent-debias, perspective or single sets, with commas between",
    )
    parser.add_argument(
        "--list", action="store_true", help="name the sets and licences, and download nothing"
    )
    parser.add_argument("--mirror", metavar="URL", help="a server with GitHub's paths, in its place")
    parser.add_argument("--force", action="store_true", help="move aside files whose checksum differs")


def run_data_fetch(arguments: Namespace, status: Status) -> None:
    """Download the two papers' data from pinned sources on GitHub, check it, and name each licence."""
    from unslant.reproduce.fetch import choose_sets, describe, fetch_data

    folder = None if arguments.list else options.take_data(arguments)
    print(*map(describe, choose_sets(arguments.only)), sep="\n\n", flush=True)
    if folder is not None:
        result = fetch_data(
            folder, arguments.only, mirror=arguments.mirror, force=arguments.force, progress=status
        )
        status.stop()
        print(
            f"\n{result.folder}: downloaded {len(result.downloaded)} file(s); {len(result.kept)} were there."
        )


COMMANDS = {
    "classify": Command(add_classify, run_classify),
    "experiment": Group(
        "Run one of Sent-Debias's experiments on your own model and corpus.",
        "experiment",
        {
            "templates": Command(add_experiment_templates, run_experiment_templates),
            "baselines": Command(add_experiment_baselines, run_experiment_baselines),
        },
    ),
    "reproduce": Group(
        "Run a paper's experiments again, and set our figures beside its own.",
        "paper",
        {
            "sent-debias": Command(add_reproduce_sent_debias, run_reproduce_sent_debias),
            "perspective": Command(add_reproduce_perspective, run_reproduce_perspective),
        },
    ),
    "data": Group(
        "The public data that the reproductions read.",
        "action",
        {"fetch": Command(add_data_fetch, run_data_fetch)},
    ),
}
