"""Speak sentences/*.txt with espeak-ng, making the demo's corpus in a new folder.

espeak-ng's own Arabic spelling rules drop the vowel after a shadda and misread the article, so
it is given phonemes.
"""

import argparse
import io
import random
import re
import subprocess
from pathlib import Path

import numpy as np
import soundfile
import soxr

from nutq.progress import progress
from nutq.tables import read_lines, write_table
from nutq.text import to_buckwalter

SENTENCES = Path(__file__).parent / "sentences"
VOICES = {
    "train": "m1 m2 m4 m5 m6 m8 f1 f3 f5 Andy Annie Denis Gene Lee belinda linda michel steph",
    "dev": "m7 f4",
    "test": "m3 f2 Hugo",
}
READINGS = {"train": 2, "dev": 1, "test": 1}
WORDS_PER_MINUTE = (150, 190)
PITCH = (35, 65)
SAMPLE_RATE = 16000
PEAK = 0.7
SILENCE_LEVEL = 0.005
MARGIN_SECONDS = 0.05
OPUS_COMPRESSION = 0.98  # about 11 kbit/s

# Rewrites of Buckwalter text, in order, that leave one character per sound. A, I, U are long.
SPELLING_TO_SOUND = (
    (r"\bha(?=\*)", "haA"),  # the unwritten long vowel of the demonstratives
    (r"^Al", "'al"),
    (r"(?:(?<= )|(?<=\bwa)|(?<=\bbi))A(?=lo|l.~)", "_"),  # the article's silent alif
    (r"l(?=[^aiuo]~)", ""),  # its lam before a sun letter
    (r"\|", "'aA"),
    (r"[><&}]", "'"),
    (r"p", "t"),
    (r"F[AY]?", "an"),
    (r"N", "un"),
    (r"K", "in"),
    (r"a[AY]", "A"),
    (r"iy(?![aiuoA~])", "I"),
    (r"uw(?![aiuoA~])", "U"),
    (r"[AIU](?= _)", lambda vowel: vowel[0].lower()),  # shortened before the article
    (r"[o_]", ""),
)
# Sounds that espeak-ng's Arabic phoneme table names otherwise than Buckwalter.
ESPEAK_NAMES = {
    "'": "?", "v": "T", "j": "dZ", "x": "X", "*": "D", "r": "R", "$": "S", "S": "s[", "D": "dH",
    "T": "t[", "E": "A", "g": "Q", "y": "j", "A": "a:", "I": "i:", "U": "u:",
}  # fmt: skip
VOWELS = "aiuAIU"
EMPHATICS = "SDTZ"


def sounds(sentence: str) -> str:
    """A fully vowelled sentence in connected speech, with every ending pronounced."""
    spelling = to_buckwalter(sentence)
    for pattern, replacement in SPELLING_TO_SOUND:
        spelling = re.sub(pattern, replacement, spelling)
    return spelling


def stressed_vowel(word: str) -> int:
    """Where the stress falls: on a heavy penult, or else on the syllable before it."""
    vowels = [index for index, sound in enumerate(word) if sound in VOWELS]
    if len(vowels) < 3:
        return vowels[0]
    antepenult, penult, last = vowels[-3:]
    return penult if word[penult].isupper() or last - penult > 2 else antepenult


def espeak_phonemes(word: str) -> str:
    stress, consonant = stressed_vowel(word), ""
    phonemes: list[str] = []
    for index, sound in enumerate(word):
        name = ESPEAK_NAMES.get(sound, sound)
        if sound == "~":
            phonemes[-1] += ":"
        elif sound in VOWELS:
            colour = "." * (consonant in EMPHATICS)
            phonemes.append("'" * (index == stress) + name[0] + colour + name[1:])
        else:
            phonemes.append(name)
            consonant = sound
    return "|".join(phonemes)


def speak(sentence: str, voice: str, speed: int, pitch: int) -> np.ndarray:
    return speak_sounds(sounds(sentence), voice, speed, pitch)


def speak_sounds(words: str, voice: str, speed: int, pitch: int) -> np.ndarray:
    phonemes = " ".join(map(espeak_phonemes, words.split()))
    options = ["-v", f"ar+{voice}", "-s", str(speed), "-p", str(pitch), "-a", "60"]
    wave = subprocess.check_output(["espeak-ng", *options, "--stdout", f"[[{phonemes}]]"])
    samples, rate = soundfile.read(io.BytesIO(wave))
    samples = soxr.resample(samples, rate, SAMPLE_RATE)
    samples *= PEAK / np.abs(samples).max()
    audible = np.flatnonzero(np.abs(samples) > SILENCE_LEVEL)
    return np.pad(samples[audible[0] : audible[-1] + 1], int(MARGIN_SECONDS * SAMPLE_RATE))


def make_set(name: str, corpus: Path) -> None:
    generator, voices, rows = random.Random(name), VOICES[name].split(), []
    readings = [
        line for line in read_lines(SENTENCES / f"{name}.txt") for _ in range(READINGS[name])
    ]
    for index, sentence in enumerate(progress(readings, name)):
        voice = voices[index * 7 % len(voices)]  # a stride, to pair unlike voices
        speed, pitch = generator.randint(*WORDS_PER_MINUTE), generator.randint(*PITCH)
        utterance = f"{name}_{index:03}"
        path = f"audio/{utterance}.opus"
        soundfile.write(
            corpus / path,
            speak(sentence, voice, speed, pitch),
            SAMPLE_RATE,
            format="OGG",
            subtype="OPUS",
            compression_level=OPUS_COMPRESSION,
        )
        rows.append({"id": utterance, "path": path, "speaker": voice, "text": sentence})
    write_table(corpus / f"{name}.tsv", rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder to make")
    corpus = parser.parse_args().corpus
    if corpus.exists():
        parser.error(f"{corpus} exists; remove it or name another folder")
    (corpus / "audio").mkdir(parents=True)
    for name in VOICES:
        make_set(name, corpus)


if __name__ == "__main__":
    main()
