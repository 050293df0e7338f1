"""Pool imported manifests into train, held_out, dev and test, and report on them."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from nutq.cli.options import add_settings_arguments, settings_from


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("manifests", type=Path, help="Lhotse manifests in <corpus>/<table>/")
    parser.add_argument("out", type=Path)
    add_settings_arguments(parser)


def run(args: Namespace) -> None:
    from nutq.corpus.roles import assign_roles, write_role
    from nutq.corpus.summary import summarize
    from nutq.progress import notify
    from nutq.tables import read_table

    roles = assign_roles(args.manifests, settings_from(args).data)
    for role, utterances in roles.items():
        write_role(utterances, args.out / role)
    bad_rows = args.manifests / "bad_rows.tsv"
    report = summarize(roles, read_table(bad_rows, ["set"]) if bad_rows.exists() else [])
    (args.out / "report.md").write_text(report, encoding="utf-8")
    notify(report)
