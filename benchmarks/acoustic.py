"""Acoustic models at equal steps on `recitation`: encoders, units, losses, and missing marks.

Runs the named experiments, or all, and prints a table of every one that is finished. Run again, it
carries on. Two may run side by side once `ctc` and `vowelize` are done, on which others build.
"""

import argparse
import json
import os
from functools import cached_property
from itertools import islice
from pathlib import Path

from peers.runs import Runs

import nutq
from nutq.acoustic.posteriors import PosteriorCache
from nutq.corpus.sets import read_rows
from nutq.score import score_diacritics
from nutq.tables import markdown_table, read_lines, read_table, write_table
from nutq.text import strip_marks

SHARED = Path(os.environ.get("NUTQ_DATA", Path(__file__).parents[2] / "shared")).absolute()
CLASSICAL = SHARED / "text/classical.txt.xz"
LM_SENTENCES = 30_000  # for Google's comparison, in which all of them must be vowelled
SETTINGS = """
acoustic.encoder=openai/whisper-base acoustic.frozen_share=0.5 acoustic.encoder_learning_rate=2e-4
acoustic.augmentation.slowest_tempo=0.95 acoustic.augmentation.fastest_tempo=2.0
acoustic.training.epochs=100 acoustic.training.evaluations=2 acoustic.training.warmup_share=0.1
whisper.training.epochs=100 whisper.training.evaluations=2 refine.training.evaluations=1
whisper.frozen_encoder_layers=3 whisper.encoder_learning_rate=2e-4
search.blank_penalty=2.0
text_model.training.max_steps=2000 text_model.training.evaluations=2
""".split()  # noqa: SIM905
# Where marks are missing, the runs are longer and their speech is clean, so that a model that is
# taught every mark learns them well.
FOR_MARKS = """
acoustic.frozen_share=0.33 acoustic.encoder_learning_rate=2.5e-4 acoustic.augmentation.noise=0
acoustic.augmentation.reverberation=0 acoustic.augmentation.bandwidth=0
acoustic.augmentation.lowest_pitch=1 acoustic.augmentation.highest_pitch=1
acoustic.augmentation.frequency_mask=0 acoustic.augmentation.time_mask_share=0
acoustic.augmentation.slowest_tempo=1.0 acoustic.augmentation.fastest_tempo=1.7
""".split()  # noqa: SIM905
VARIANTS = {
    "ctc": [],
    "wav2vec2": [
        "acoustic.encoder=facebook/wav2vec2-base-960h",
        "acoustic.frozen_share=0.67",
        "acoustic.encoder_learning_rate=1e-4",
    ],
    "conformer": [
        "acoustic.encoder=conformer",
        "acoustic.conformer.layers=6",
        "acoustic.encoder_learning_rate=1e-3",
    ],
    "phones": ["units.kind=phones"],
    "linear_head": ["acoustic.context=0"],
    "half_rate": ["acoustic.pool_after=3"],
    "intermediate": ["acoustic.intermediate_weight=0.3"],
    "distilled": ["acoustic.teacher={work}/acoustic"],
}
OTHERS = ["whisper", "more_ctc", "mmi", "vowelize", "full", "mixed", "tenth", "google"]


class Experiments:
    def __init__(self, work, out, steps, mark_steps):
        lengths = [f"{model}.training.max_steps={steps}" for model in ("acoustic", "whisper")]
        self.runs = Runs(out, [*SETTINGS, *lengths, f"refine.training.max_steps={steps // 4}"])
        self.work, self.bare_work = work.absolute(), self.runs.out / "vowelize/work"
        self.shorter = f"acoustic.training.max_steps={steps // 2}"
        self.longer = [*FOR_MARKS, f"acoustic.training.max_steps={mark_steps}"]
        self.tables = {
            name: [{**row, "path": row.audio} for row in read_table(file)]
            for name in ("train", "dev", "test")
            if (file := SHARED / f"speech/recitation/{name}.tsv")
        }

    @cached_property
    def data(self):
        return self.runs.data("ctc", self.tables)

    def variant(self, name):
        settings = [each.format(work=self.work) for each in VARIANTS[name]]
        acoustic = self.runs.acoustic(name, self.data, self.work, settings)
        return self._decoded(name, acoustic, None if name == "phones" else self.work / "graph")

    def whisper(self):
        model = ["whisper.model=openai/whisper-base"]
        tuned = self.runs.make("whisper/whisper", "train-whisper", self.data, settings=model)
        acoustic = self.runs.out / "ctc/acoustic"
        return self._decoded("whisper", acoustic, self.work / "graph", ("--whisper", tuned))

    def more_ctc(self):
        return self._refined("more_ctc")

    def mmi(self):
        return self._refined("mmi", "--mmi", "--set=refine.mmi.weight=0.5")

    def vowelize(self):
        """The recipe on half the training table, with no marks and no dev."""
        rows, table = self.tables["train"][::2], self.runs.out / "vowelize/bare.tsv"
        write_table(table, bare(rows))
        options = "--recipe", "vowelize", "--corpus", table, "--text", CLASSICAL
        options += tuple(f"--set={each}" for each in FOR_MARKS)
        work = self.runs.pipeline("vowelize/work", *options)
        searched = self.work / "lm", self.work / "graph"
        scores = self.runs.decoded("vowelize", self.data, work / "acoustic", work, *searched)
        del scores["asr.default"]  # the graph's lexicon has seen the transcripts' marks
        vowelled = [row["text"] for row in read_table(work / "vowelled/bare/train.tsv")]
        references = [row["text"] for row in rows]
        for system, texts in (("recipe", vowelled), ("text", self._by_text(references))):
            scores[f"train.{system}"] = dict(score_diacritics(references, texts).pooled())
        return scores

    def full(self):
        return self._trained_on("full", self.tables["train"])

    def mixed(self):
        train = self.tables["train"]
        rows = [row if i % 10 == 0 else bare([row])[0] for i, row in enumerate(train)]
        return self._trained_on("mixed", rows)

    def tenth(self):
        return self._trained_on("tenth", self.tables["train"][::10])

    def google(self):
        """Table 2 of the paper: both systems start from bare transcripts and bare text."""
        text, scores = [strip_marks(s) for s in islice(read_lines(CLASSICAL), LM_SENTENCES)], {}
        for system, kind, over in (
            ("bare", "graphemes", "classes"),
            ("vowelled", "phones", "forms"),
        ):
            name, tables = f"google/{system}", {k: bare(rows) for k, rows in self.tables.items()}
            if system == "vowelled":
                text = self._by_text(text)
                for rows in tables.values():
                    for row, marked in zip(
                        rows, self._by_text(r["text"] for r in rows), strict=True
                    ):
                        row["text"] = marked
            declared = f"data.vowelling.recitation={'none' if system == 'bare' else 'full'}"
            data, words = self.runs.data(name, tables, [declared]), self.runs.out / name
            (words / "lm.txt").write_text("\n".join(text), encoding="utf-8")
            make, settings = self.runs.make, [f"units.kind={kind}", f"lm.over={over}"]
            sources = make(f"{name}/text", "prepare-text", "--text", words / "lm.txt", data)
            vocabulary = make(f"{name}/vocabulary", "choose-vocabulary", sources)
            make(f"{name}/lexicon", "make-lexicon", sources, vocabulary)
            lm = make(f"{name}/lm", "train-lm", sources, vocabulary, settings=settings)
            acoustic = self.runs.acoustic(name, data, words, [*settings, self.shorter])
            escapeless = ["graph.escape=false"]  # phones have no escape, so neither system gets one
            parts = words / "lexicon", lm, acoustic
            graph = make(f"{name}/graph", "make-graph", *parts, settings=escapeless)
            decoded = self.runs.decoded(name, data, acoustic, words, lm, graph)
            scores[f"asr.{system}"] = decoded["asr.default"]
        return scores

    def _decoded(self, name, acoustic, graph, whisper=()):
        lm = self.work / "lm"
        return self.runs.decoded(name, self.data, acoustic, self.work, lm, graph, whisper)

    def _refined(self, name, *options):
        start = self.runs.out / "ctc/acoustic"
        acoustic = self.runs.make(f"{name}/acoustic", "refine-acoustic", *options, self.data, start)
        return self._decoded(name, acoustic, self.work / "graph")

    def _trained_on(self, name, rows):
        """With a text model that never saw the transcripts' marks."""
        data = self.runs.data(name, {**self.tables, "train": rows})
        acoustic = self.runs.acoustic(name, data, self.bare_work, self.longer)
        heard = self.runs.make(f"{name}/posteriors", "compute-posteriors", data / "test", acoustic)
        model, cache = nutq.load(self.runs.out / "vowelize/model"), PosteriorCache(heard)
        test = read_rows(data / "test")
        texts = [model.diacritize(strip_marks(row["text"]), cache[row], "audio") for row in test]
        scores = score_diacritics([row["text"] for row in test], texts).pooled()
        return {"diacritics.audio": dict(scores)}

    def _by_text(self, texts):
        model = nutq.load(self.runs.out / "vowelize/model")
        return model.diacritize_lines(list(map(strip_marks, texts)))


def bare(rows):
    return [{**row, "text": strip_marks(row["text"])} for row in rows]


def table(out):
    rates = {"Lexical WER": "wer_lexical", "Surface WER": "wer_surface", "DER": "der.incl_wce"}
    for name in [*VARIANTS, *OTHERS]:
        if (file := out / name / "scores.json").exists():
            for system, scores in json.loads(file.read_text()).items():
                cells = {title: scores.get(rate) for title, rate in rates.items()}
                shown = {
                    title: "" if rate is None else f"{rate:.2f}" for title, rate in cells.items()
                }
                yield {"Experiment": name, "System": system, **shown}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a finished run of the quran recipe")
    parser.add_argument("out", type=Path)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join([*VARIANTS, *OTHERS]))
    parser.add_argument("--steps", type=int, default=800)
    parser.add_argument("--mark-steps", type=int, default=1800, help="of full, mixed and tenth")
    args = parser.parse_args()
    experiments = Experiments(args.work, args.out, args.steps, args.mark_steps)
    for name in args.names or [*VARIANTS, *OTHERS]:
        if not (file := args.out / name / "scores.json").exists():
            scores = experiments.variant(name) if name in VARIANTS else getattr(experiments, name)()
            file.write_text(json.dumps(scores))
    print(markdown_table(list(table(args.out))))


if __name__ == "__main__":
    main()
