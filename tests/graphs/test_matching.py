from itertools import pairwise

import numpy as np
import pytest

from nutq.graphs.alignment import align_letters
from nutq.graphs.matching import Match, Stretch, covering, match_transcript
from nutq.lexicon.units import GraphemeUnits, LetterUnits, PublishedUnits
from nutq.lexicon.units.phones import PhoneUnits
from nutq.lexicon.units.pieces import PieceUnits
from nutq.text import LETTERS, strip_marks

RATE, UNITS = 50, LetterUnits()
CONSONANTS, VOWELS = list("بتثجحخدذرزسشصضطظعغفقكلمن"), list("\u064e\u064f\u0650")


def vocabulary(count, seed=0):
    draw = np.random.default_rng(seed)
    return [
        "".join(draw.choice(CONSONANTS) + draw.choice(VOWELS) for _ in range(draw.integers(3, 7)))
        for _ in range(count)
    ]


def speak(words, units=UNITS, errors=0.0, pauses=()):
    """Posteriors in which a share of the units is misheard, and each word's frames."""
    draw, frames, spans = np.random.default_rng(1), [], []
    for place, word in enumerate(words):
        frames += [units.blank] * (RATE if place in pauses else 1)
        start = len(frames)
        for unit in units.spell(word)[0][0]:
            frames += [draw.integers(len(units.symbols)) if draw.random() < errors else unit, 0, 0]
        spans.append(range(start, len(frames) - 2))
        frames.append(units.boundary)
    return np.where(np.eye(len(units.symbols))[frames[:-1]], 0, -12).astype(np.float32), spans


def match(words, heard, units=UNITS):
    found = match_transcript(words, units, heard, RATE)
    ranges = sorted([s.words for s in found.stretches] + found.unspoken, key=lambda r: r.start)
    assert [place for own in ranges for place in own] == list(range(len(words)))
    assert all(a.frames.stop <= b.frames.start for a, b in pairwise(found.stretches))
    return found


@pytest.mark.parametrize("count", [1, 2, 12])
def test_an_exact_clip_is_one_stretch_with_or_without_marks(count):
    heard, _ = speak(words := vocabulary(count))
    whole = Match([Stretch(range(count), range(len(heard)))], [], [])
    assert match(words, heard) == match(list(map(strip_marks, words)), heard) == whole


@pytest.mark.parametrize(
    "units",
    [
        UNITS,
        GraphemeUnits(),
        PhoneUnits(0.2),
        PieceUnits.train(vocabulary(300), 200),
        PublishedUnits([*LETTERS, *VOWELS, "<s>"], range(len(LETTERS) + 6)),
    ],
    ids=lambda units: units.kind,
)
@pytest.mark.parametrize("place", [0, 15, 30])
def test_an_added_sentence_is_unspoken_whatever_the_units(units, place):
    heard, _ = speak(words := vocabulary(30), units)
    written = list(map(strip_marks, words[:place] + vocabulary(5, seed=1) + words[place:]))
    found = match(written, heard, units)
    assert (found.unspoken, found.untranscribed) == ([range(place, place + 5)], [])


@pytest.mark.parametrize("place", [0, 15, 25])
def test_a_dropped_sentence_is_untranscribed(place):
    heard, spans = speak(words := vocabulary(30))
    found = match(words[:place] + words[place + 5 :], heard)
    last_letter = spans[place + 4].stop - 3
    assert (found.unspoken, found.untranscribed) == ([], [range(spans[place].start, last_letter)])


def test_a_long_recording_is_cut_at_its_pauses_though_a_fifth_is_misheard():
    words, pauses = vocabulary(3000), range(0, 3000, 10)
    heard, spans = speak(words, errors=0.2, pauses=pauses)
    found = match(words[200:1000] + vocabulary(900, seed=1) + words[1000:], heard)
    unspoken = {place for own in found.unspoken for place in own}
    assert len(unspoken ^ set(range(800, 1700))) <= 10
    assert np.mean([stretch.words.start % 10 == 0 for stretch in found.stretches]) > 0.9
    for own, frames in found.stretches:
        said = spans[own[len(own) // 2] + (200 if own.start < 800 else -700)]
        assert frames.start <= said.start < frames.stop <= frames.start + 27 * RATE
    assert abs(found.untranscribed[0].stop - spans[199].stop) < RATE


def test_a_text_that_repeats_itself():
    heard, _ = speak(words := vocabulary(20) * 60, errors=0.1)
    assert match(words, heard).unspoken == []


def test_another_text_does_not_match_though_it_has_the_same_words():
    heard, _ = speak(np.random.default_rng(0).choice(vocabulary(300), 1000))
    found = match(list(np.random.default_rng(1).choice(vocabulary(300), 1000)), heard)
    assert (found.stretches, found.unspoken) == ([], [range(1000)])


def test_digits_and_latin_words_stand_for_any_speech():
    heard, _ = speak(words := vocabulary(12))
    written = ["1984", *words[3:6], "iPhone", *words[7:11], "7"]
    assert match(written, heard) == Match([Stretch(range(10), range(len(heard)))], [], [])


def test_nothing_to_match():
    heard, _ = speak(words := vocabulary(3))
    silence = np.repeat(heard[:1], 200, axis=0)
    assert match(words, silence) == match(words, heard[:0]) == Match([], [range(3)], [])
    assert match([], heard) == Match([], [], [range(1, len(heard) - 5)])


def test_a_covering_cuts_only_where_no_word_is_in_doubt():
    stretches = [((1, 4), (10, 20)), ((4, 6), (24, 30)), ((8, 9), (40, 50))]
    found = Match([Stretch(range(*w), range(*f)) for w, f in stretches], [], [])
    assert covering(found, 10, 60) == [(range(4), range(22)), (range(4, 10), range(22, 60))]


def test_a_stretch_that_is_dropped_joins_the_mismatches():
    first, second = Stretch(range(2), range(9)), Stretch(range(3, 5), range(20, 30))
    found = Match([first, second], [range(2, 3)], [range(12, 15)]).without([first])
    assert found == Match([second], [range(3)], [range(9), range(12, 15)])


def test_each_letter_starts_where_it_was_heard():
    heard, spans = speak(["كَتَبَ", "قَلَمٌ"], pauses=[1])
    timed = align_letters(["كتب", "قَلم"], UNITS, heard)
    assert [word.form for word in timed] == ["كَتَبَ", "قَلَمٌ"]
    assert [word.edges for word in timed] == [[*span[::6], span.stop] for span in spans]
    assert [word.fit for word in timed] == [1, 1]
    assert align_letters(["كتف", "قلم"], UNITS, heard)[0].fit == pytest.approx(np.exp(-12 / 3))
    assert align_letters(["كتب"], UNITS, heard[:2]) is None


def test_letters_share_the_time_of_a_word_in_phones():
    heard, [span] = speak(["كَتَبَ"], units := PhoneUnits(0.2))
    [word] = align_letters(["كَتَبَ"], units, heard)
    assert word.edges == pytest.approx(np.linspace(span.start, span.stop, 4))
