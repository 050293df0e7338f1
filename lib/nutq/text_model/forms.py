"""The vowelled forms of a text, in arrays that are searched by a word's letters."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from nutq.lexicon.spellings import agrees, regularize
from nutq.lm.model import SPECIAL_WORDS, inlined
from nutq.text import is_arabic, is_fully_marked, split_marks, strip_marks
from nutq.text_model.encoding import letter_symbols

FIRST_FORM = len(SPECIAL_WORDS)  # the word n-gram's id of form 0
ABBREVIATION = 1  # letters; a longer word that is bare, as a spelt-out number is, teaches nothing
_LEAST_RANKED_COUNT = 10
_HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)


class FormTable(NamedTuple):
    """Words are in the order of their keys, and a word's forms go from common to rare."""

    keys: np.ndarray  # uint64 by word: a hash of its letters
    ranks: np.ndarray  # by word: 1 for the commonest, and 0 for all rare ones
    first_form: np.ndarray  # by word, with one more entry at the end
    first_mark: np.ndarray  # by form, likewise
    symbols: np.ndarray  # of all the forms' letters, end to end
    marks: np.ndarray


@inlined
def key_of(symbols: np.ndarray) -> np.uint64:
    key = np.uint64(0)
    for symbol in symbols:
        key = (key ^ key >> np.uint64(32) ^ np.uint64(symbol)) * _HASH_FACTOR
    return key


def as_written(spellings: Iterable[str]) -> dict[str, str]:
    """Each Arabic spelling as its own form."""
    arabic = filter(is_arabic, spellings)
    return {own: own for own in arabic if own != strip_marks(own) or len(own) <= ABBREVIATION}


def completions(counts: Mapping[str, int]) -> dict[str, str]:
    """For each Arabic spelling, the commonest full form that has its marks, if there is one."""
    regular = {spelling: regularize(spelling) for spelling in counts if is_arabic(spelling)}
    full: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
    for spelling, form in regular.items():
        if is_fully_marked(form):
            full[strip_marks(form)][form] += counts[spelling]
    completed = {}
    for spelling, form in regular.items():
        known = full.get(bare := strip_marks(form), {})
        if form in known:
            completed[spelling] = form
        elif form != bare and (fits := [other for other in known if agrees(other, form)]):
            completed[spelling] = max(fits, key=known.__getitem__)
    return completed


def form_table(forms: Sequence[str], counts: np.ndarray) -> tuple[FormTable, np.ndarray]:
    """And the place of each of the forms in it."""
    split = [split_marks(form) for form in forms]
    spelt = {letters: np.array(letter_symbols(letters), np.uint8) for letters in dict(split)}
    key_by_word = {letters: key_of(symbols) for letters, symbols in spelt.items()}
    form_keys = np.array([key_by_word[letters] for letters, _ in split], np.uint64)
    order = np.lexsort((-counts, form_keys))
    keys, first_form = np.unique(form_keys[order], return_index=True)
    totals = np.bincount(np.searchsorted(keys, form_keys), counts, len(keys))
    ranks = np.argsort(np.argsort(-totals, kind="stable")) + 1
    ordered = [split[index] for index in order]
    table = FormTable(
        keys,
        np.where(totals >= _LEAST_RANKED_COUNT, ranks, 0).astype(np.int32),
        np.append(first_form, len(forms)).astype(np.int32),
        np.cumsum([0, *(len(letters) for letters, _ in ordered)], dtype=np.int64),
        np.frombuffer(bytearray().join(spelt[letters].data for letters, _ in ordered), np.uint8),
        np.frombuffer(bytearray().join(bytes(marks) for _, marks in ordered), np.uint8),
    )
    return table, np.argsort(order)
