import runpy
from collections import Counter
from itertools import combinations
from pathlib import Path

import pytest
import soundfile

from nutq.tables import read_lines, read_table
from nutq.text import LETTERS, MARKS, is_fully_marked, normalize, split_marks, strip_marks
from nutq.text.script import FOREIGN_LETTERS, SHADDA

DEMO = Path(__file__).resolve().parents[2] / "egs" / "demo"
CORPUS = DEMO / "corpus"
READINGS = {"train": 2, "dev": 1, "test": 1}


def sentences(name):
    return list(read_lines(DEMO / ("text.txt" if name == "text" else f"sentences/{name}.txt")))


def rows(name):
    return read_table(CORPUS / f"{name}.tsv")


@pytest.fixture(scope="module")
def synthesize():
    return runpy.run_path(str(DEMO / "synthesize.py"))


def test_corpus_is_small():
    assert sum(path.stat().st_size for path in CORPUS.rglob("*") if path.is_file()) <= 2_700_000


def test_audio_is_what_the_tables_name():
    named = sorted(Path(row.audio) for name in READINGS for row in rows(name))
    assert named == sorted((CORPUS / "audio").iterdir())
    for info in map(soundfile.info, named):
        assert (info.samplerate, info.channels) == (16000, 1)
        assert 0.8 < info.duration < 6


@pytest.mark.parametrize("name", READINGS)
def test_each_sentence_is_read_by_different_voices(name):
    readings = {(row["text"], row["speaker"]) for row in rows(name)}
    assert len(readings) == len(rows(name))
    assert Counter(text for text, _ in readings) == dict.fromkeys(sentences(name), READINGS[name])


def test_sets_share_no_voice():
    voices = [{row["speaker"] for row in rows(name)} for name in READINGS]
    assert not any(first & second for first, second in combinations(voices, 2))


def test_no_sentence_repeats_or_contains_another():
    bare = [f" {strip_marks(line)} " for name in (*READINGS, "text") for line in sentences(name)]
    assert [(a, b) for a, b in combinations(bare, 2) if a in b or b in a] == []


@pytest.mark.parametrize("name", [*READINGS, "text"])
def test_sentences_are_normalized_and_fully_marked(name):
    for sentence in sentences(name):
        assert normalize(sentence) == sentence
        assert all(map(is_fully_marked, sentence.split())), sentence


def test_training_has_every_letter_and_mark():
    words = [split_marks(word) for line in sentences("train") for word in line.split()]
    assert set("".join(letters for letters, _ in words)) == set(LETTERS) - set(FOREIGN_LETTERS)
    assert {MARKS[mark] for _, marks in words for mark in marks} == set(MARKS) - {SHADDA}


@pytest.mark.parametrize(
    ("sentence", "spoken"),
    [
        ("الشَّمْسُ وَالْقَمَرُ", "'a$~amsu walqamaru"),
        ("إِلَى الْمَدْرَسَةِ بِالسَّيَّارَةِ", "'ila lmadrasati bis~ay~Arati"),
        ("فِي اللَّيْلِ لِلطِّفْلِ", "fi l~ayli liT~ifli"),
        ("هَذَا سُؤَالٌ طَوِيلٌ جِدًّا", "hA*A su'Alun TawIlun jid~an"),
        ("يَشْتَرِيَ الْآنَ صُورَةً", "ya$tariya l'Ana SUratan"),
    ],
)
def test_spelling_becomes_connected_speech(synthesize, sentence, spoken):
    assert synthesize["sounds"](normalize(sentence)) == spoken


@pytest.mark.parametrize(
    ("word", "phonemes"),
    [
        ("kataba", "k|'a|t|a|b|a"),
        ("yuHib~u", "j|u|H|'i|b:|u"),
        ("qiTArun", "q|i|t[|'a.:|R|u|n"),
    ],
)
def test_phonemes_carry_stress_length_and_emphasis(synthesize, word, phonemes):
    assert synthesize["espeak_phonemes"](word) == phonemes
