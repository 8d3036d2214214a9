"""Open the editor in a browser, and answer a newsroom's own programs under /api."""

import os
import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress

from unslant import UnslantError
from unslant.cli import engine_options, news_options
from unslant.cli.status import Status
from unslant.editor.settings import DEFAULT_HOST, DEFAULT_PORT


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--port",
        type=int,
        default=DEFAULT_PORT,
        metavar="N",
        help=f"0 for any free one (default: {DEFAULT_PORT})",
    )
    parser.add_argument("--no-browser", action="store_true", help="only print the page's address")
    group = parser.add_argument_group("serving others", "this needs a token, from UNSLANT_TOKEN or a file")
    group.add_argument("--host", default=DEFAULT_HOST, metavar="ADDRESS", help="default: this machine alone")
    group.add_argument("--token-file", metavar="FILE", help="holds the token")
    group.add_argument(
        "--allow-host",
        action="append",
        default=[],
        metavar="NAME",
        help="a name of this server; may be repeated",
    )
    group.add_argument(
        "--allow-origin", action="append", default=[], metavar="URL", help="a site whose pages may call /api"
    )
    news_options.add_rules(parser)
    news_options.add_scorer(parser)
    engine_options.add_arguments(parser)


def run(arguments: Namespace, status: Status) -> None:
    from unslant.editor.desk import Desk
    from unslant.editor.server import Server

    if arguments.cache:
        raise UnslantError(
            "the server stores no article, so it keeps replies in memory alone. Leave out --cache."
        )
    if arguments.engine == "llm":
        arguments.no_cache = True
    rules = news_options.take_rules(arguments)
    allowed = {"hosts": arguments.allow_host, "origins": arguments.allow_origin}
    with Server(arguments.host, arguments.port, token=_token(arguments), **allowed) as server:
        engine = engine_options.take_engine(arguments, status)
        desk = Desk(news_options.scorer_loader(arguments, status)(), engine, rules)

        def announce() -> None:
            status.stop()
            print(f"The editor is at {server.url}", flush=True)
            status.note(f"Its API is described at {server.url}api/docs. Ctrl-C stops it.")
            if not arguments.no_browser and _has_a_screen():
                import threading
                import webbrowser

                threading.Thread(target=webbrowser.open, args=(server.url,), daemon=True).start()

        with suppress(KeyboardInterrupt):  # the usual way to stop
            server.run(desk, announce)


def _token(arguments: Namespace) -> str | None:
    """Never an argument, which other users of the machine could read."""
    if arguments.token_file is None:
        return os.environ.get("UNSLANT_TOKEN", "").strip() or None
    from unslant.core.files.lines import read_lines

    return "".join(line for _, line in read_lines(arguments.token_file)).strip()


def _has_a_screen() -> bool:
    has_display = sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))
    return sys.stdout.isatty() and has_display
