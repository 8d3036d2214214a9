"""`debias` and `compare`: the commands that fit erasers."""

import json
from argparse import ArgumentParser, Namespace

from unslant.cli import options, shard_options
from unslant.cli.commands import Command
from unslant.cli.status import Status


def add_debias(parser: ArgumentParser) -> None:
    options.add_any_model(parser)
    parser.add_argument("--out", required=True, metavar="DIR", help="the folder for the new model")
    parser.add_argument("--force", action="store_true", help="replace what unslant wrote in DIR")
    parser.add_argument(
        "--method",
        default="sent-debias",
        help="sent-debias (default), mean or leace, which project, tune, which trains the model, "
        "or hard-debias, for word vectors; sent-debias-paper is the paper's plain PCA",
    )
    options.add_k(parser)
    parser.add_argument(
        "--all-templates", action="store_true", help="use every sentence, not only as many as the fit needs"
    )
    parser.add_argument(
        "--keep-words",
        action="append",
        default=[],
        metavar="FILE",
        help="for hard-debias: words beyond the lexicon's that are not to be neutralised",
    )
    parser.add_argument("--no-audit", action="store_true", help="skip the tests and the report")
    parser.add_argument("--onnx", action="store_true", help="also write the whole model as one ONNX graph")
    options.add_seat(parser)
    options.add_seed(parser)
    options.add_swapping(parser, several=True)
    options.add_tuning(parser)
    options.add_ranking(parser)
    shard_options.add_ray(parser)


def run_debias(arguments: Namespace, status: Status) -> None:
    """Remove a bias from an embedding model, and report what changed."""
    from unslant import debias_model
    from unslant.cli.audit_table import print_audit
    from unslant.debias.pipeline import REPORT_FILE

    result = debias_model(
        options.take_model(arguments),
        arguments.out,
        method=arguments.method,
        k=arguments.k,
        all_templates=arguments.all_templates,
        keep_words=arguments.keep_words,
        audit=not arguments.no_audit,
        force=arguments.force,
        onnx=arguments.onnx,
        ray=shard_options.take_ray(arguments),
        progress=status,
        **options.fit_settings(arguments),
        **options.audit_settings(arguments),
    )
    status.stop()
    if result.audit:
        print_audit(result.audit)
        print()
    if result.eraser:
        fit = result.eraser.fit
        print(
            f"Removed {fit.k} {fit.lexicon} direction{'s' * (fit.k > 1)} with {fit.method}.\n"
            f"Fitted on {fit.tuples:,} sentence tuples, whose halves agree at cosine {fit.agreement:.3f}."
        )
    if run := result.tuning:
        resumed = f", resumed at step {run.resumed_from}" if run.resumed_from else ""
        print(
            f"Tuned for {run.lexicon} in {run.steps} of at most {run.max_steps} steps{resumed}.\n"
            f"The loss on held-out texts and names went from {run.held_out_losses[0]:.3g} "
            f"to {run.held_out_losses[-1]:.3g}."
        )
    if words := result.words:
        print(f"Neutralised {words.neutralised:,} words and equalised {len(words.equalised):,} tuples.")
    if result.has_model:
        print(f"Model:  {result.folder} (loaded again: within {result.export_difference:.0e} of its vectors)")
        if result.eraser_cosine is not None:
            print(
                "        The projection is in its weights, so any runtime applies it. "
                f"Cosine to the eraser's vectors: {result.eraser_cosine:.4f} or more."
            )
        if result.needs_sentence_transformers:
            print("        The projection is a layer: sentence-transformers loads it, AutoModel cannot.")
    else:
        print(f"Eraser: {result.folder} (the model cannot hold it: run `unslant apply` on its vectors)")
    if result.audit:
        print(f"Report: {result.folder / REPORT_FILE}")


def add_compare(parser: ArgumentParser) -> None:
    options.add_any_model(parser)
    parser.add_argument(
        "--methods",
        default="sent-debias,mean,leace,tune",
        metavar="NAMES",
        help="with commas between (default: %(default)s; tune takes minutes)",
    )
    options.add_seat(parser)
    options.add_report(parser)
    options.add_seed(parser)
    options.add_swapping(parser, several=True)
    options.add_tuning(parser)
    options.add_ranking(parser)


def run_compare(arguments: Namespace, status: Status) -> None:
    """Try every debiasing method on a model, and recommend one."""
    from unslant import compare_methods
    from unslant.cli.comparison_view import print_comparison
    from unslant.core.atomic import write_file

    model = options.take_model(arguments)
    options.check_report(arguments, *arguments.corpus)
    comparison = compare_methods(
        model,
        methods=arguments.methods,
        progress=status,
        **options.fit_settings(arguments),
        **options.audit_settings(arguments),
    )
    if arguments.report is not None:
        from unslant.debias.comparison.report import render_comparison

        write_file(arguments.report, render_comparison(comparison), force=arguments.force)
        status.note(f"Wrote {arguments.report}")
    status.stop()
    if arguments.json:
        print(json.dumps(comparison.to_json()))
    else:
        print_comparison(comparison)


COMMANDS = {"debias": Command(add_debias, run_debias), "compare": Command(add_compare, run_compare)}
