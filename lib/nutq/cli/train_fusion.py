"""Learn when to trust the audio and when the text, on held-out speech and dev."""

import random
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import cast

from nutq.cli.options import add_input_arguments, add_settings_arguments, settings_from
from nutq.progress import notify, progress
from nutq.settings.acoustic import AugmentationSettings
from nutq.text import Vowelling

# Well beyond what the acoustic model met in training.
_DEGRADATION = AugmentationSettings(
    lowest_pitch=1.15, highest_pitch=1.6, reverberation=0.5, bandwidth=0.3, noise=0.5, lowest_snr=0
)


def add_arguments(parser: ArgumentParser) -> None:
    add_input_arguments(
        parser,
        data="prepare-data",
        text_model="train-text-model",
        lexicon="make-lexicon",
        acoustic="train-acoustic",
        held_out_posteriors="compute-posteriors",
        dev_posteriors="compute-posteriors",
    )
    parser.add_argument("out", type=Path)
    add_settings_arguments(parser)


def run(args: Namespace) -> None:
    from nutq.acoustic.augmentation import distorted
    from nutq.acoustic.model import AcousticModel
    from nutq.acoustic.posteriors import PosteriorCache
    from nutq.corpus.audio import Clip
    from nutq.corpus.sets import read_rows
    from nutq.diacritizer.fitting import examples_of, fitted, fusion_report
    from nutq.diacritizer.from_audio import AudioDiacritizer
    from nutq.lexicon.lexicon import Lexicon
    from nutq.lexicon.units import load_units
    from nutq.text_model.model import TextModel
    from nutq.training.task import seed_everything

    settings, units = settings_from(args), load_units(args.acoustic / "units.json")
    args.out.mkdir(parents=True, exist_ok=True)
    if not (units.writes_marks and TextModel.is_in(args.text_model)):
        notify("There is nothing to fuse without a text model and units that write marks.")
        return
    lexicon = Lexicon.read(args.lexicon / "lexicon.tsv")
    diacritizer = AudioDiacritizer(TextModel.load(args.text_model).read, lexicon, units)
    acoustic = AcousticModel.for_inference(args.acoustic, settings.inference.precision)

    examples = []
    for role, folder in (("held_out", args.held_out_posteriors), ("dev", args.dev_posteriors)):
        cache, rows = PosteriorCache(folder), read_rows(args.data / role)
        rows = [row for row in rows if row["vowelling"] != "none"]
        rows = random.Random(0).sample(rows, min(len(rows), settings.fusion.utterances))
        for row in progress(rows, role):
            seed_everything(row["set"], row["id"])
            heard = [(role, cache[row])]
            for _ in range(settings.fusion.degraded_copies):
                samples = distorted(Clip.from_row(row).read(), _DEGRADATION)
                heard.append((f"{role}, degraded", acoustic.posteriors(samples)))
            vowelling = cast(Vowelling, row["vowelling"])
            for kind, own in heard:
                examples += examples_of(diacritizer, kind, row["text"], vowelling, own.log_probs)
    if not examples:
        notify("No vowelled speech to learn the fusion from, so audio and text count alike.")
        return
    fusion = fitted(examples)
    (args.out / "report.md").write_text(fusion_report(examples, fusion), encoding="utf-8")
    fusion.save(args.out)
