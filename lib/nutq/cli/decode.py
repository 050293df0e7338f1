"""Run every system of a model on the test sets, into OUT/<set>/<task>.<system>.tsv."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from nutq.cli.jobs import add_job_arguments, share_of
from nutq.recognizer.systems import SYSTEMS, why_left_out


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="the output of prepare-data")
    parser.add_argument("test_posteriors", type=Path, help="the output of compute-posteriors")
    parser.add_argument("model", type=Path, help="the output of export-model")
    parser.add_argument("out", type=Path)
    add_job_arguments(parser)


def run(args: Namespace) -> None:
    from nutq.acoustic.posteriors import PosteriorCache
    from nutq.corpus.sets import read_sets
    from nutq.progress import progress
    from nutq.recognizer.recognizer import Recognizer
    from nutq.tables import Row, write_table
    from nutq.text import strip_marks

    recognizer, cache = Recognizer(args.model), PosteriorCache(args.test_posteriors)

    def output(row: Row, task: str, system: str) -> str:
        if task == "asr":
            return recognizer.transcribe(cache[row], system)
        return recognizer.diacritize(strip_marks(row["text"]), cache[row], system)

    left_out, runs = [], []
    for task, systems in SYSTEMS.items():
        for system in systems:
            if reason := why_left_out(recognizer.model, task, system):
                left_out.append({"task": task, "system": system, "reason": reason})
            else:
                runs.append((task, system))
    if args.job == 1:
        write_table(args.out / "left_out.tsv", left_out, ["task", "system", "reason"])

    sets = read_sets(args.data / "test")
    for name, task, system in share_of([(name, *run) for run in runs for name in sets], args):
        rows = progress(sets[name], f"{name} {task} {system}")
        outputs = [{"id": row["id"], "text": output(row, task, system)} for row in rows]
        write_table(args.out / name / f"{task}.{system}.tsv", outputs)
