"""Download the two papers' data from pinned sources on GitHub, check it, and name each licence."""

from argparse import ArgumentParser, Namespace

from unslant.cli import options
from unslant.cli.status import Status


def add_arguments(parser: ArgumentParser) -> None:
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


def run(arguments: Namespace, status: Status) -> None:
    from unslant.reproduce.data.fetch import choose_sets, describe, fetch_data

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
