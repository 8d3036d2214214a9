"""Arguments and output of the commands that work through files of any size."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from unslant import UnslantError

if TYPE_CHECKING:
    from unslant.core.shards.job import Written


def add_out(parser: ArgumentParser, what: str, *, required: bool = True) -> None:
    parser.add_argument(
        "--out", required=required, metavar="PATH", help=f"{what}; for a folder of shards, also a folder"
    )
    parser.add_argument(
        "--force", action="store_true", help="replace that file, or the earlier results in that folder"
    )


def add_same_model(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--same-model", action="store_true", help="the vectors are the eraser's model's, under another name"
    )


def add_ray(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("several processes or machines")
    group.add_argument(
        "--ray", action="store_true", help="on Ray: the cluster at $RAY_ADDRESS, or else this machine"
    )
    group.add_argument(
        "--workers", type=int, metavar="N", help="each loads the model (default: one a core or GPU)"
    )


def take_ray(arguments: Namespace) -> bool | int:
    if arguments.workers is not None and not arguments.ray:
        raise UnslantError("--workers counts Ray's workers. Add --ray, or leave it out.")
    return bool(arguments.ray) if arguments.workers is None else int(arguments.workers)


def summary(written: "Written") -> str:
    shards = f" from {written.shards - written.skipped:,} shard(s)" if written.shards > 1 else ""
    skipped = f" {written.skipped:,} shard(s) were finished already." if written.skipped else ""
    return f"Wrote {written.rows:,} row(s){shards} to {written.path}.{skipped}"
