"""A list of phrases as a graph of its own, or boosted within a decoding graph."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from math import log
from typing import NamedTuple

import numpy as np

from nutq.errors import UserError
from nutq.graphs.decoding import UNIGRAM_STATE
from nutq.graphs.vowelling import spells_by_letter
from nutq.lexicon.lexicon import Form
from nutq.lexicon.units import CharacterUnits, Units
from nutq.lm.model import SPECIAL_WORDS, UNK, Level, NgramModel, score_tokens
from nutq.search.graph import ARC, EPSILON, LABEL, NO_LABEL, Graph, Symbols, index_arcs
from nutq.search.rescoring import model_word
from nutq.text import MARKS, allowed_marks, is_arabic, is_fully_marked, split_marks, strip_marks

ANY_VOWELLING = -3.0  # the log probability of each vowelling that a word does not list
_TOLL = -6.0  # of a word's weight, this much is paid on its first unit
_MOST_REPAID = 6.0  # of the boost, on leaving a phrase early; more would fall out of the beam


class PhraseWord(NamedTuple):
    written: str
    forms: dict[str, float]  # with their log probabilities
    allowed: tuple[int, ...]  # the bit set of mark classes that each letter may have


def phrase_word(written: str, lexicon: Mapping[str, Sequence[Form]], guess: str) -> PhraseWord:
    """A normalized word with its listed forms that keep its marks, or else a guessed one."""
    if is_fully_marked(written) or not is_arabic(written):
        return PhraseWord(written, {written: 0.0}, ())
    letters, classes = split_marks(written)
    allowed = allowed_marks(letters, classes, "partial")
    forms = {
        form.spelling: log(form.probability)
        for form in lexicon.get(letters, ())
        if form.probability > 0
        and all(
            ok >> mark & 1 for ok, mark in zip(allowed, split_marks(form.spelling)[1], strict=False)
        )
    }
    return PhraseWord(written, forms or {guess: 0.0}, allowed)


def grammar_graph(phrases: Sequence[Sequence[PhraseWord]], units: Units) -> Graph:
    """Any one phrase, or none. A label's `word` is the word as it was written."""
    builder, ends = _Builder(units, first_state=1), [0]
    builder.rows.append((0, (units.boundary, 0, 0.0, NO_LABEL)))
    for phrase in phrases:
        state = 0
        for word in phrase:
            is_new = (state, word.written) not in builder.states
            after = builder.state(state, word.written)
            if is_new:
                builder.add_word(state, after, word)
            state = after
        ends.append(state)
    states = 1 + len(builder.states)
    finals = np.full(states, -np.inf, np.float32)
    finals[ends] = 0
    arcs, offsets = index_arcs(*builder.arcs(), states)
    written, forms = Symbols.pack(builder.written), Symbols.pack(builder.forms)
    unit_ids = len(units.symbols), units.blank, units.boundary
    return Graph(arcs, offsets, finals, np.array(builder.labels, LABEL), *unit_ids, written, forms)


def boosted_graph(
    graph: Graph,
    phrases: Sequence[Sequence[PhraseWord]],
    units: Units,
    lm: NgramModel,
    boost: float,
) -> Graph:
    """A decoding graph with a path for each phrase, from the unigram state and back to it.

    The path weighs about what rescoring with `lm` and `phrase_bonuses` will give it. It can be
    left after any word, since by then its boost may have pushed all other paths out of the beam.
    """
    old_states = len(graph.offsets) - 1
    builder = _Builder(units, old_states, len(graph.labels), len(graph.forms))
    for number, phrase in enumerate(phrases):
        ids = [_likeliest_word(lm, word) for word in phrase]
        log_probs = score_tokens(lm.arrays, np.array(ids, np.int32))
        states = [builder.state(UNIGRAM_STATE, (number, place)) for place in range(1, len(phrase))]
        for place, state in enumerate(states, 1):
            repaid = min(boost * place, _MOST_REPAID)
            builder.rows.append((state, (EPSILON, UNIGRAM_STATE, -repaid, NO_LABEL)))
        states = [UNIGRAM_STATE, *states, UNIGRAM_STATE]
        for place, word in enumerate(phrase):
            # `<unk>` stands for about as many words as the model knows.
            share = -log(len(lm.words)) * (ids[place] == UNK)
            builder.add_word(
                states[place], states[place + 1], word, log_probs[place] + boost, share
            )
    labels = np.array(builder.labels, LABEL)
    labels["word"] = UNK  # until rescoring finds their classes
    sources, arcs = builder.arcs()
    old_sources = np.repeat(np.arange(old_states, dtype=np.int32), np.diff(graph.offsets))
    arcs, offsets = index_arcs(
        np.concatenate([old_sources, sources]),
        np.concatenate([graph.arcs, arcs]),
        old_states + len(builder.states),
    )
    labels, forms = np.concatenate([graph.labels, labels]), graph.forms.extended(builder.forms)
    return replace(graph, arcs=arcs, offsets=offsets, labels=labels, forms=forms)


def _likeliest_word(lm: NgramModel, word: PhraseWord) -> int:
    """Its class or, in a model over forms, the likeliest of its forms that the model has."""
    ids = (model_word(lm, form) for form in sorted(word.forms, key=lambda form: -word.forms[form]))
    return next((known for known in ids if known != UNK), UNK)


def phrase_bonuses(phrases: Sequence[Sequence[str]], boost: float) -> NgramModel:
    """A model that gives `boost` for each word of a whole phrase, and nothing otherwise.

    Its n-grams are the phrases' beginnings, so backing off finds phrases that overlap.
    """
    words = [*SPECIAL_WORDS, *sorted({word for phrase in phrases for word in phrase})]
    ids = {word: index for index, word in enumerate(words)}
    whole = {tuple(map(ids.__getitem__, phrase)) for phrase in phrases}
    levels, below = [], dict[tuple[int, ...], int]({(): 0})
    for length in range(1, max(map(len, whole)) + 1):
        begun = {phrase[:length] for phrase in whole if len(phrase) >= length}
        ngrams = sorted(begun) if length > 1 else [(word,) for word in range(len(words))]
        ended = [sum(length - i for i in range(length) if ngram[i:] in whole) for ngram in ngrams]
        histories = np.array([below[ngram[:-1]] for ngram in ngrams])
        levels.append(Level(histories, np.array(ngrams)[:, -1], boost * np.array(ended)))
        below = {ngram: index for index, ngram in enumerate(ngrams)}
    return NgramModel.from_levels(words, levels, [np.zeros(len(level.word)) for level in levels])


class _Builder:
    """Words that leave one state share their first units."""

    def __init__(
        self, units: Units, first_state: int, first_label: int = 0, first_form: int = 0
    ) -> None:
        self.units = units
        self.first_state, self.first_label, self.first_form = first_state, first_label, first_form
        self.states: dict[tuple[int, Hashable], int] = {}
        self.rows: list[tuple[int, tuple[int, int, float, int]]] = []
        self.labels: list[tuple[int, int, float]] = []
        self.written = list(SPECIAL_WORDS)
        self.forms: list[str] = []

    def state(self, before: int, step: Hashable) -> int:
        return self.states.setdefault((before, step), self.first_state + len(self.states))

    def add_word(
        self, source: int, target: int, word: PhraseWord, weight: float = 0.0, share: float = 0.0
    ) -> None:
        """`weight` counts as the LM's, and `share` is added to each pronunciation's score."""
        ways = list(self.ways(source, word))
        if not ways:
            raise UserError(f"{self.units.name} cannot spell '{word.written}'; write it in Arabic")
        for end, form, log_prob in ways:
            label, pronunciation = self.first_label + len(self.labels), log_prob + share
            self.labels.append(
                (len(self.written), self.first_form + len(self.forms), pronunciation)
            )
            self.forms.append(form)
            total = weight + pronunciation - _TOLL
            self.rows.append((end, (self.units.boundary, target, total, label)))
        self.written.append(word.written)

    def ways(self, source: int, word: PhraseWord) -> Iterator[tuple[int, str, float]]:
        """Lay a path for each way to say a word: its last state, form and log probability."""
        for form, log_prob in word.forms.items():
            for ids, probability in self.units.spell(form):
                state = source
                for unit in ids:
                    state = self.link(state, unit, self.state(state, unit), source)
                yield state, form, log_prob + log(probability)
        letters = strip_marks(word.written)
        if word.allowed and spells_by_letter(letters, self.units):
            assert isinstance(self.units, CharacterUnits)
            state = source
            for letter, allowed in zip(letters, word.allowed, strict=True):
                after = self.state(state, (letter, allowed))
                for mark in (mark for mark in range(len(MARKS)) if allowed >> mark & 1):
                    for signs in self.units.mark_spellings[mark]:
                        *leading, last = self.units.letter_ids[letter], *signs
                        inner = state
                        for unit in leading:
                            inner = self.link(inner, unit, self.state(inner, (unit, after)), source)
                        self.link(inner, last, after, source)
                state = after
            yield state, word.written, ANY_VOWELLING

    def link(self, state: int, unit: int, target: int, word_start: int) -> int:
        self.rows.append((state, (unit, target, _TOLL * (state == word_start), NO_LABEL)))
        return target

    def arcs(self) -> tuple[np.ndarray, np.ndarray]:
        sources, arcs = zip(*dict.fromkeys(self.rows), strict=True)
        return np.array(sources, np.int32), np.array(list(arcs), ARC)
