"""The posterior of each word's forms under the word and letter n-grams, by forward-backward."""

from typing import NamedTuple

import numpy as np
from numba import njit

from nutq.lm.model import EOS, UNK, NgramArrays, find_ngram, inlined, start_state, step
from nutq.text import MARKS
from nutq.text_model.encoding import FIRST_LETTER, SPACE
from nutq.text_model.forms import FIRST_FORM, FormTable, key_of

CLASSES = len(MARKS)
# The columns of a letter's evidence: each class's probability in context and out of it, then its
# word's log count, and the probabilities that the form was guessed, and seen after 1 and 2 words.
IN_CONTEXT, ALONE = slice(0, CLASSES), slice(CLASSES, 2 * CLASSES)
COUNT, GUESSED, AFTER_ONE, AFTER_TWO, EVIDENCE = range(2 * CLASSES, 2 * CLASSES + 5)

_MOST_SEEN, _MOST_GUESSED = 12, 6
_CANDIDATES = _MOST_SEEN + _MOST_GUESSED
_WELL_KNOWN = 10  # a word seen less often may lack the right form, so it gets guesses too
_BEAM = 12.0


class Ngrams(NamedTuple):
    table: FormTable
    counts: np.ndarray  # by form
    words: NgramArrays
    letters: NgramArrays
    unseen: float  # turns the weight of <unk> into that of all the forms never seen
    first_bigram: int  # nodes of `words`
    first_trigram: int


@inlined
def letter_token(symbol: int, mark: int) -> int:
    return FIRST_FORM + CLASSES * symbol + mark


@njit(cache=True, nogil=True)
def weigh(
    model: Ngrams, symbols: np.ndarray, allowed: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For (sentences, positions): the evidence, each word's rank, and its best form's marks."""
    evidence = np.zeros((*symbols.shape, EVIDENCE), np.float32)
    ranks, best = np.zeros(symbols.shape, np.int64), np.zeros(symbols.shape, np.uint8)
    for row in range(len(symbols)):
        _weigh_sentence(model, symbols[row], allowed[row], evidence[row], ranks[row], best[row])
    return evidence, ranks, best


@njit(cache=True, nogil=True)
def _weigh_sentence(
    model: Ngrams,
    symbols: np.ndarray,
    allowed: np.ndarray,
    evidence: np.ndarray,
    ranks: np.ndarray,
    best: np.ndarray,
) -> None:
    spaces = np.flatnonzero(symbols == SPACE)
    words = len(spaces) - 1
    marks = np.zeros((len(symbols), _CANDIDATES), np.uint8)
    tokens, weights = np.full((words, _CANDIDATES), -1), np.zeros((words, _CANDIDATES))
    for word in range(words):
        own = slice(spaces[word] + 1, spaces[word + 1])
        ranks[own], count = _offer(
            model, symbols[own], allowed[own], marks[own], tokens[word], weights[word]
        )
        evidence[own, COUNT] = np.log1p(count)
    shares, seen_after = _posteriors(model, tokens, weights)
    for word in range(words):
        offered = (tokens[word] >= 0).sum()
        alone = np.exp(model.words.log_prob[1 + tokens[word, :offered]] + weights[word, :offered])
        alone /= alone.sum()
        winner = shares[word].argmax()
        for place in range(spaces[word] + 1, spaces[word + 1]):
            for form in range(offered):
                evidence[place, marks[place, form]] += shares[word, form]
                evidence[place, CLASSES + marks[place, form]] += alone[form]
                evidence[place, GUESSED] += shares[word, form] * (tokens[word, form] == UNK)
            evidence[place, AFTER_ONE], evidence[place, AFTER_TWO] = seen_after[word]
            best[place] = marks[place, winner]


@njit(cache=True, nogil=True)
def _offer(
    model: Ngrams,
    symbols: np.ndarray,
    allowed: np.ndarray,
    marks: np.ndarray,
    tokens: np.ndarray,
    weights: np.ndarray,
) -> tuple[int, int]:
    """Fill in a word's candidate forms, and return its rank and count."""
    if symbols[0] < FIRST_LETTER:
        tokens[0] = UNK
        return 0, 0
    table, key = model.table, key_of(symbols)
    word, offered, rank, count = np.searchsorted(table.keys, key), 0, 0, 0
    if word < len(table.keys) and table.keys[word] == key:
        rank = table.ranks[word]
        for form in range(table.first_form[word], table.first_form[word + 1]):
            own = table.marks[table.first_mark[form] : table.first_mark[form + 1]]
            if model.counts[form] and offered < _MOST_SEEN and _fits(own, allowed):
                marks[:, offered], tokens[offered] = own, FIRST_FORM + form
                offered, count = offered + 1, count + model.counts[form]
    if count < _WELL_KNOWN:
        guesses, scores = _guess(model.letters, symbols, allowed)
        seen = offered
        for guess in range(len(scores)):
            for form in range(seen):
                if (marks[:, form] == guesses[guess]).all():
                    break
            else:
                marks[:, offered], tokens[offered] = guesses[guess], UNK
                weights[offered] = scores[guess] + (model.unseen if seen else -scores.max())
                offered += 1
    return rank, count


@inlined
def _fits(marks: np.ndarray, allowed: np.ndarray) -> bool:
    for place in range(len(marks)):  # noqa: SIM110 (numba has no generators)
        if not allowed[place] >> marks[place] & 1:
            return False
    return True


@njit(cache=True, nogil=True)
def _guess(
    lm: NgramArrays, symbols: np.ndarray, allowed: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A word's likeliest vowellings by the letter n-gram, and their log probabilities."""
    states, scores = np.full(1, start_state(lm), np.int64), np.zeros(1)
    choices = np.empty((len(symbols), _MOST_GUESSED), np.int64)
    rivals, targets = np.empty(_MOST_GUESSED * CLASSES), np.empty(_MOST_GUESSED * CLASSES, np.int64)
    for place in range(len(symbols)):
        rivals[:] = -np.inf
        for choice in range(len(states) * CLASSES):
            path, mark = divmod(choice, CLASSES)
            if allowed[place] >> mark & 1:
                score, targets[choice] = step(lm, states[path], letter_token(symbols[place], mark))
                if place == len(symbols) - 1:
                    score += step(lm, targets[choice], EOS)[0]
                rivals[choice] = scores[path] + score
        kept = np.flatnonzero(rivals > rivals.max() - _BEAM)
        kept = kept[np.argsort(-rivals[kept])[:_MOST_GUESSED]]
        choices[place, : len(kept)], states, scores = kept, targets[kept], rivals[kept]
    guesses = np.empty((len(scores), len(symbols)), np.uint8)
    for guess in range(len(scores)):
        path = guess
        for place in range(len(symbols) - 1, -1, -1):
            path, guesses[guess, place] = divmod(choices[place, path], CLASSES)
    return guesses, scores


@njit(cache=True, nogil=True)
def _posteriors(
    model: Ngrams, tokens: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Of each candidate; and by word, that a bigram and a trigram gave its probability."""
    states, forward = [np.int64(start_state(model.words))], [1.0]
    arcs = [(0, 0, 0, 0, 0, 0.0)][:0]  # source, target, word, candidate, n-gram, probability
    first = 0
    for word in range(len(tokens)):
        end, top = len(states), max(forward[first:])
        for source in range(first, end):
            if forward[source] < top * np.exp(-_BEAM):
                continue
            for form in range(_CANDIDATES):
                if tokens[word, form] < 0:
                    break
                score, node = find_ngram(model.words, states[source], tokens[word, form])
                state, target = model.words.next_state[node], end
                while target < len(states) and states[target] != state:
                    target += 1
                if target == len(states):
                    states.append(np.int64(state))
                    forward.append(0.0)
                probability = np.exp(score + weights[word, form]) / top  # so nothing underflows
                forward[target] += forward[source] * probability
                arcs.append((source, target, word, form, int(node), probability))
        first = end
    backward, total = np.zeros(len(states)), 0.0
    for last in range(first, len(states)):
        backward[last] = np.exp(step(model.words, states[last], EOS)[0])
        total += forward[last] * backward[last]
    shares, seen_after = np.zeros(tokens.shape), np.zeros((len(tokens), 2))
    for source, target, word, form, node, probability in arcs[::-1]:
        backward[source] += probability * backward[target]
        share = forward[source] * probability * backward[target] / total
        shares[word, form] += share
        if tokens[word, form] != UNK:
            seen_after[word, 0] += share * (node >= model.first_bigram)
            seen_after[word, 1] += share * (node >= model.first_trigram)
    return shares, seen_after
