import random

import pytest

from nutq.lm.tokens import Encoder, classes, forms, verbatim
from nutq.text import normalize, strip_marks


def decode(encoder, lines):
    tokens = encoder.encode(lines)
    words = encoder.words
    return " ".join(words[token] for token in tokens)


@pytest.mark.parametrize(
    ("tokenizer", "expected"),
    [
        (classes, "<s> هذا كتاب نعم </s>"),
        (forms, "<s> هَذَا كِتَابٌ نَعَمْ </s>"),
        (verbatim, "<s> هَٰذَا كِتَـــابٌ،نَعَمْ ! </s>"),
    ],
)
def test_tokenizers(tokenizer, expected):
    assert decode(Encoder(tokenizer), ["", " هَٰذَا\tكِتَـــابٌ،نَعَمْ ! ", " "]) == expected


def test_a_closed_vocabulary_maps_other_words_to_unk():
    assert decode(Encoder(verbatim, ["a"]), ["<s> a b </s>"]) == "<s> a <unk> </s>"


def test_sentence_marks_in_a_transcript_stay_text():
    assert decode(Encoder(classes), ["نعم </s> لا", "،"]) == "<s> نعم s لا </s>"


def test_encoding_equals_splitting_on_random_text():
    generator = random.Random(0)
    alphabet = "ابتىةًَّْٰـ،a1\u200f\u0654   "
    lines = ["".join(generator.choices(alphabet, k=generator.randrange(30))) for _ in range(2000)]
    sentences = filter(None, (strip_marks(normalize(line)) for line in lines))
    encoder = Encoder(classes)
    halves = (decode(encoder, half) for half in (lines[:1000], lines[1000:]))
    assert " ".join(halves) == " ".join(f"<s> {sentence} </s>" for sentence in sentences)
