"""Turn raters' answers into each system's means, with intervals, and the raters' agreement."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from unslant import UnslantError
from unslant.cli import options
from unslant.cli.status import Status
from unslant.cli.terminal import one_line

if TYPE_CHECKING:
    from unslant.news.study.analysis.results import Analysis

_OUTPUTS = (".html", ".png", ".svg", ".pdf")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "answers",
        nargs="+",
        metavar="ANSWERS",
        help="files saved by the survey's page, Qualtrics exports, tables of ratings, or folders of them",
    )
    parser.add_argument("--key", metavar="KEY", help="the survey's key.json; a table of ratings needs none")
    options.add_report(parser)
    parser.add_argument("--heat-map", metavar="IMAGE", help="also save the agreement, as .png, .svg or .pdf")


def run(arguments: Namespace, status: Status) -> None:
    from unslant.core.atomic import write_file
    from unslant.news.study.analysis.run import analyze_answers

    _check_targets(arguments)
    analysis = analyze_answers(arguments.answers, arguments.key)
    files: dict[str, str | bytes] = {}
    if arguments.report is not None:
        from unslant.news.study.analysis.report import render_analysis

        files[arguments.report] = render_analysis(analysis)
    if arguments.heat_map is not None:
        from unslant.news.study.analysis.plots import heat_maps

        if all(pair.spearman is None for pair in analysis.agreement):
            status.note(f"{arguments.heat_map} is not written: no two raters' agreement can be measured.")
        else:
            files[arguments.heat_map] = heat_maps(analysis, _image_format(arguments.heat_map))
    for path, content in files.items():
        write_file(path, content, force=arguments.force)
        status.note(f"Wrote {path}")
    status.stop()
    if arguments.json:
        print(json.dumps(analysis.to_json()))
    else:
        _print(analysis)


def _check_targets(arguments: Namespace) -> None:
    from unslant.core.atomic import check_target
    from unslant.news.study.analysis.reading import answer_files

    named = [*arguments.answers, *filter(None, [arguments.key])]
    # An earlier report may lie among the answers, and is no input.
    inputs = [file for file in answer_files(named) if file in named or Path(file).suffix not in _OUTPUTS]
    paths = [path for path in (arguments.report, arguments.heat_map) if path is not None]
    targets = {check_target(path, folder=False, force=arguments.force, inputs=inputs) for path in paths}
    if len(targets) < len(paths):
        raise UnslantError(f"--report and --heat-map are both {arguments.report}. Give each its own file.")
    if arguments.heat_map is not None:
        _image_format(arguments.heat_map)


def _image_format(path: str) -> str:
    from unslant.core.drawing import FORMATS

    if (form := Path(path).suffix[1:].lower()) not in FORMATS:
        raise UnslantError(f"{path} is not the name of an image. End it in .{', .'.join(FORMATS)}.")
    return form


def _print(analysis: "Analysis") -> None:
    from unslant.cli.tables import print_sentences, print_table
    from unslant.news.study.analysis import wording

    words = wording.words()
    rows = [["System", *(words[measure] for measure in wording.MEASURES), "Blocks", "Raters"]]
    for system in analysis.systems:
        estimates = (wording.estimate(system, measure) for measure in wording.MEASURES)
        cells = (f"{wording.figure(value)} {wording.bounds(interval)}" for value, interval in estimates)
        rows.append([one_line(system.system), *cells, str(system.blocks), str(system.raters)])
    columns = {name: cells for name, *cells in zip(*rows, strict=True)}
    print_table(words["title"], columns, ["Raters", "Blocks"], [False] * len(analysis.systems))
    print_sentences([words["intervals"], *wording.about_leads(analysis)])
    print_sentences(wording.leads(analysis), "- ")
    print_sentences(["", *wording.about_agreement(analysis), *analysis.notes])
