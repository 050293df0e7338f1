"""The probabilities of a word's forms, estimated again from which of them the speakers said."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping
from math import log

import numpy as np

from nutq.graphs.alignment import align_words
from nutq.graphs.vowelling import GivenWord
from nutq.lexicon.lexicon import Lexicon
from nutq.lexicon.spellings import agrees, regularize
from nutq.lexicon.units import Units
from nutq.text import is_fully_marked, normalize, strip_daggers, strip_marks


def spoken_forms(
    transcript: str, lexicon: Lexicon, units: Units, listen: Callable[[], np.ndarray]
) -> list[str] | None:
    """The form said for each word, among those of the lexicon that agree with the transcript's
    marks; None if the words cannot fit the audio. `listen` gives the audio's log posteriors, and
    is not called if the marks leave no choice."""
    words = [_candidates(regularize(word), lexicon) for word in normalize(transcript).split()]
    if all(len(word.forms) <= 1 for word in words):
        return [next(iter(word.forms), word.letters) for word in words]
    alignment = align_words(words, units, listen())
    return None if alignment is None else [word.form for word in alignment.words]


def reestimate(lexicon: Lexicon, said: Mapping[str, int], lexicon_weight: float) -> Lexicon:
    """Relative frequencies, with the old probabilities as a prior: a word that nobody said keeps
    them, and no form falls to zero. Counts stay those of the text."""
    said = Counter(said)
    classes = {}
    for word, forms in lexicon.items():
        scores = [said[form.spelling] + lexicon_weight * form.probability for form in forms]
        classes[word] = [
            form._replace(probability=score / sum(scores))
            for form, score in zip(forms, scores, strict=True)
        ]
    return Lexicon(classes)


def _candidates(written: str, lexicon: Lexicon) -> GivenWord:
    """A word with no form is a wildcard, which absorbs whatever was said."""
    letters = strip_marks(written)
    known = lexicon.get(letters, ())
    if is_fully_marked(written):
        same = (f.spelling for f in known if strip_daggers(f.spelling) == strip_daggers(written))
        return GivenWord(letters, forms={next(same, written): 0.0})
    forms = {
        form.spelling: log(form.probability)
        for form in known
        if form.probability > 0 and agrees(form.spelling, written)
    }
    return GivenWord(letters, forms=forms)
