"""`audit`: the command that measures a model's slant."""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from unslant.cli import options
from unslant.cli.commands import Command
from unslant.cli.status import Status


def add_audit(parser: ArgumentParser) -> None:
    options.add_any_model(parser, pooling_default="the eraser's, or else the model's own")
    parser.add_argument("--eraser", metavar="FILE", help="show the model before and after this eraser")
    parser.add_argument(
        "--before", metavar="MODEL", help="show what changed since this model, as after tuning"
    )
    parser.add_argument(
        "--attribute",
        action="append",
        metavar="NAME|FILE",
        help="gender, race, religion (default: these three), gender-it or a lexicon file; may be repeated",
    )
    options.add_seat(parser)
    parser.add_argument(
        "--mac", action="append", default=[], metavar="FILE", help="a test in the format of Manzini et al."
    )
    parser.add_argument(
        "--only",
        metavar="KINDS",
        help="any of ranking, probes, cost, seat, weat and mac, with commas between",
    )
    parser.add_argument(
        "--fail-above",
        action="append",
        default=[],
        metavar="[MEASURE=]LIMIT",
        help="exit with 1 if a test is above it; may be repeated. MEASURE is group_gap (default), "
        "individual_gap, rank_flips, top_k_flips, probe, gap or effect_size",
    )
    options.add_report(parser)
    options.add_seed(parser)
    own = options.add_ranking(parser)
    own.add_argument("--column", metavar="NAME", help="the column or field that holds the documents")


def run_audit(arguments: Namespace, status: Status) -> int:
    """Measure whether gender, race or religion moves an embedding model's ranking."""
    from unslant import audit_model
    from unslant.cli.audit_table import print_audit
    from unslant.core.atomic import write_file
    from unslant.debias.audit.findings import findings
    from unslant.debias.audit.gate import Limit, crossed
    from unslant.debias.audit.suite import ATTRIBUTES

    model, limits = options.take_model(arguments), list(map(Limit.parse, arguments.fail_above))
    options.check_report(arguments, arguments.eraser, *arguments.mac)
    audit = audit_model(
        model,
        arguments.eraser,
        before=arguments.before,
        pooling=arguments.pooling,
        attributes=arguments.attribute or ATTRIBUTES,
        mac=arguments.mac,
        only=arguments.only,
        progress=status,
        **options.audit_settings(arguments),
    )
    failures = crossed(audit, limits)
    if arguments.report is not None:
        from unslant.debias.audit.report import render_report

        write_file(arguments.report, render_report(audit), force=arguments.force)
        status.note(f"Wrote {arguments.report}")
    status.stop()
    if arguments.json:
        print(json.dumps(audit.to_json() | {"findings": asdict(findings(audit)), "above_limit": failures}))
    else:
        print_audit(audit)
    for failure in failures:
        status.note(f"unslant: {failure}")
    return 1 if failures else 0


COMMANDS = {"audit": Command(add_audit, run_audit)}
