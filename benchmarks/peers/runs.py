"""Short training runs, made of nutq's own commands. Finished outputs are kept and used again."""

import os
import subprocess
import sys
from pathlib import Path

from nutq.corpus.sets import read_rows
from nutq.score import score_asr, score_diacritics
from nutq.tables import read_table, write_table

ROOT = Path(__file__).parents[2]


class Runs:
    def __init__(self, out, settings):
        self.out, self.settings = out.absolute(), settings
        self.nothing = self.out / "nothing"  # stands for a model that a system does without
        self.nothing.mkdir(parents=True, exist_ok=True)

    def make(self, name, command, *arguments, settings=()):
        """The folder `name`, which the command gets as its last argument."""
        done, partial = self.out / name, self.out / f"{name}.partial"
        if not done.exists():
            program = [ROOT / command] if "/" in command else ["-m", "nutq", command]
            options = [f"--set={each}" for each in (*self.settings, *settings)]
            partial.mkdir(parents=True, exist_ok=True)
            subprocess.run([sys.executable, *program, *options, *arguments, partial], check=True)
            partial.rename(done)
        return done

    def pipeline(self, name, *arguments):
        options = [f"--set={each}" for each in self.settings]
        subprocess.run(
            [ROOT / "run.sh", "--work", self.out / name, *options, *arguments],
            env=os.environ | {"NUTQ_PYTHON": sys.executable},
            check=True,
        )
        return self.out / name

    def data(self, name, tables, settings=()):
        """Stage 0, on train, dev and test rows."""
        corpus = self.out / name / "recitation"
        for table, rows in tables.items():
            write_table(corpus / f"{table}.tsv", rows)
        manifests = self.make(f"{name}/manifests", "local/table.py", corpus)
        return self.make(f"{name}/data", "prepare-data", manifests, settings=settings)

    def acoustic(self, name, data, words, settings=()):
        """`words` is a folder with a text_model and a lexicon."""
        units = self.make(f"{name}/units", "make-units", data, settings=settings)
        prior = "--text-model", words / "text_model", "--lexicon", words / "lexicon"
        return self.make(
            f"{name}/acoustic", "train-acoustic", *prior, data, units, settings=settings
        )

    def decoded(self, name, data, acoustic, words, lm, graph=None, whisper=()):
        """Stages 7 to 11, without the text+ASR diacritizer or a learnt fusion.
        The scores of each system."""

        def make(folder, *arguments):
            return self.make(f"{name}/{folder}", *arguments)

        lexicon, text_model = words / "lexicon", words / "text_model"
        graph, searched = graph or make("graph", "make-graph", lexicon, lm, acoustic), {}
        for role in ("dev", "test"):
            heard = make(f"{role}_posteriors", "compute-posteriors", data / role, acoustic)
            lattices = make(f"{role}_lattices", "make-lattices", data / role, heard, graph)
            searched[role] = heard, lattices
        networks = acoustic, text_model if text_model.exists() else self.nothing
        parts = searched["dev"][1], *networks, self.nothing, self.nothing, lexicon, lm, graph
        model = make("model", "export-model", *whisper, data, *parts)
        return _scores(data, make("decode", "decode", data, *searched["test"], model))


def _scores(data, decode):
    references, scores = [row["text"] for row in read_rows(data / "test")], {}
    for file in sorted(decode.glob("*/test/*.tsv")):
        score = score_asr if file.name.startswith("asr") else score_diacritics
        hypotheses = [row["text"] for row in read_table(file)]
        scores[file.stem] = dict(score(references, hypotheses).pooled())
    return scores
