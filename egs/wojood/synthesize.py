"""Speak Wojood's sentences with espeak-ng, making a synthetic corpus with entities.

Numbers are spelt out, and MODEL vowels the words. Run again, it makes only the missing audio."""

import random
import re
import runpy
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

import soundfile

from nutq.cli import run_command
from nutq.entities.spoken import as_spoken
from nutq.lexicon.phones import VOWELS, pronounce
from nutq.progress import notify, progress
from nutq.recognizer.recognizer import Recognizer
from nutq.tables import write_table
from nutq.tables.tagged import cells_of, read_tagged, tagged_in
from nutq.text import is_arabic, normalize, strip_marks
from nutq.text.tags import Tagged

DEMO = runpy.run_path(str(Path(__file__).parents[1] / "demo" / "synthesize.py"))
FILES = {"train": "train.txt", "dev": "val.txt", "test": "test.txt"}
WORDS_PER_MINUTE = (230, 280)
MOST_WORDS = 40
NATIVE_SOUNDS = str.maketrans("PVG", "bfg")


def utterances(sentence: Tagged) -> Iterator[Tagged]:
    """The spoken sentence; a long one in halves, cut where no entity is."""
    middle = len(sentence.words) / 2
    cuts = [at for at, tag in enumerate(sentence.tags) if at and not tag.startswith("I")]
    if len(sentence.words) <= MOST_WORDS or not cuts:
        yield sentence
        return
    pairs, cut = list(sentence), min(cuts, key=lambda at: abs(at - middle))
    for half in (pairs[:cut], pairs[cut:]):
        yield from utterances(Tagged.of(half))


def sounds(word: str) -> str:
    """As the demo writes them: ~ doubles a sound, and every word has a vowel to stress."""
    phones = pronounce(word, pause_probability=0.0)[0][0].translate(NATIVE_SOUNDS)
    return re.sub(rf"([^{VOWELS}])\1+", r"\1~", phones) + "a" * set(VOWELS).isdisjoint(phones)


def make_set(name: str, args: Namespace, recognizer: Recognizer) -> None:
    sentences = {
        f"{name}_{int(row['id']):04}_{part}": piece
        for row in read_tagged(args.wojood / FILES[name])
        for part, piece in enumerate(utterances(as_spoken(tagged_in(row).mended())))
    }
    sayable = {key: one for key, one in sentences.items() if all(map(is_arabic, one.words))}
    kept = {key: one for key, one in sayable.items() if one.spans}
    notify(
        f"{name}: of {len(sentences)}, {len(sayable)} are all Arabic, {len(kept)} with an entity"
    )
    vowelled = recognizer.diacritize_lines([strip_marks(one.text) for one in kept.values()])
    rows = []
    for (key, sentence), text in zip(progress(kept.items(), name), vowelled, strict=True):
        draw, words = random.Random(key), normalize(text).split()
        for voice in draw.sample(DEMO["VOICES"][name].split(), DEMO["READINGS"][name]):
            manner = draw.randint(*WORDS_PER_MINUTE), draw.randint(*DEMO["PITCH"])
            path = Path("audio", f"{key}_{voice}.flac")
            if not (file := args.corpus / path).exists():
                samples = DEMO["speak_sounds"](" ".join(map(sounds, words)), voice, *manner)
                soundfile.write(
                    part := file.with_name("partial.flac"), samples, DEMO["SAMPLE_RATE"]
                )
                part.replace(file)
            cells = cells_of(Tagged(tuple(words), sentence.tags))
            rows.append({"id": path.stem, "path": path, "speaker": voice, **cells})
    write_table(args.corpus / f"{name}.tsv", rows)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("wojood", type=Path, help="holds train.txt, val.txt and test.txt")
    parser.add_argument("corpus", type=Path, help="the folder to make")
    parser.add_argument("--model", type=Path, required=True, help="a model folder")


def run(args: Namespace) -> None:
    recognizer = Recognizer(args.model)
    (args.corpus / "audio").mkdir(parents=True, exist_ok=True)
    for name in FILES:
        make_set(name, args, recognizer)


if __name__ == "__main__":
    run_command("synthesize.py", __doc__, add_arguments, run)
