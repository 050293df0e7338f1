"""Unknown words, oracle error, confidences and, on request, an ablation, in OUT/report.md.

OUT/figures.json has the same figures as numbers, without the ablation."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from nutq.cli.options import add_input_arguments, add_settings_arguments, settings_from

_INPUTS = {
    "data": "prepare-data",
    "dev_posteriors": "compute-posteriors",
    "dev_lattices": "make-lattices",
    "test_posteriors": "compute-posteriors",
    "test_lattices": "make-lattices",
    "lm": "train-lm",
    "model": "export-model",
}


def add_arguments(parser: ArgumentParser) -> None:
    add_input_arguments(parser, **_INPUTS)
    parser.add_argument("out", type=Path)
    add_settings_arguments(parser)


def run(args: Namespace) -> None:
    from nutq.corpus.sets import read_sets
    from nutq.lm.model import NgramModel
    from nutq.recognizer.ablation import ablation_report
    from nutq.recognizer.analysis import SearchedSet, search_figures, search_report
    from nutq.recognizer.folder import ModelFolder
    from nutq.recognizer.search_tuning import dev_rows

    settings, model = settings_from(args), ModelFolder(args.model)
    dev = SearchedSet.load("dev", dev_rows(args.data), args.dev_posteriors, args.dev_lattices)
    tests = [
        SearchedSet.load(name, rows, args.test_posteriors, args.test_lattices)
        for name, rows in read_sets(args.data / "test").items()
    ]
    figures = {searched.name: search_figures(model, searched) for searched in [dev, *tests]}
    report = search_report(figures)
    if settings.ablation.enabled:
        first_pass = NgramModel.load(args.lm / "first_pass")
        report += ablation_report(model, first_pass, dev, tests, settings.graph, settings.ablation)
    args.out.mkdir(parents=True, exist_ok=True)
    numbers = json.dumps(figures, indent=1, ensure_ascii=False) + "\n"
    (args.out / "figures.json").write_text(numbers, encoding="utf-8")
    (args.out / "report.md").write_text(report, encoding="utf-8")
