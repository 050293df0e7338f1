"""Several models merged into one, and a model moved onto another vocabulary."""

from collections.abc import Sequence

import numpy as np

from nutq.lm.model import BOS, NEVER, ROOT, UNK, Level, NgramArrays, NgramModel, kernel, step

_LEAST_MASS_FOR_NEW_WORDS = 1e-4


def interpolate(models: Sequence[NgramModel], weights: Sequence[float]) -> NgramModel:
    """One back-off model for a linear mixture of models that have the same words.

    Any part's n-gram gets the mixture's exact probability, and back-off weights are found anew.
    """
    words = models[0].words
    if any(model.words != words for model in models):
        raise ValueError("the models must have the same words; see with_vocabulary")
    if len(models) == 1:
        return models[0]
    top = max(model.order for model in models)
    levels = []
    # For each part: where its n-grams stand in the merged level, and its state after each of those.
    places = [np.zeros(1, np.int64) for _ in models]
    states = [np.full(1, ROOT, np.int32) for _ in models]
    for order in range(1, top + 1):
        keys = []
        for model, place in zip(models, places, strict=True):
            level = model.level(order)
            keys.append(place[level.history] * len(words) + level.word)
        merged = np.sort(np.concatenate(keys), kind="stable")  # which merges sorted runs
        merged = merged[np.diff(merged, prepend=-1) > 0]
        places = [np.searchsorted(merged, key) for key in keys]
        history, word = (part.astype(np.int32) for part in np.divmod(merged, len(words)))
        probs = np.zeros(len(merged))
        for index, (model, weight) in enumerate(zip(models, weights, strict=True)):
            states[index] = states[index][history]
            _add_part(model.arrays, states[index], word, weight, probs)
        levels.append(Level(history, word, np.log(probs).astype(np.float32)))
    return NgramModel.from_levels(words, levels)


@kernel
def _add_part(
    arrays: NgramArrays, states: np.ndarray, word: np.ndarray, weight: float, probs: np.ndarray
) -> None:
    """Step each state by its word, in place, and add the weighted probability to `probs`."""
    for ngram in range(len(word)):
        log_prob, states[ngram] = step(arrays, states[ngram], word[ngram])
        probs[ngram] += weight * np.exp(log_prob)


def with_vocabulary(model: NgramModel, words: list[str]) -> NgramModel:
    """The model over just these words, which start with the special ones.

    N-grams with other words are dropped. The words that the model lacks share the unigram mass so
    freed, or as much as `<unk>` has if that is more, and every history again sums to one.
    """
    if model.words == words:
        return model
    ids = {word: index for index, word in enumerate(words)}
    new_ids = np.array([ids.get(word, -1) for word in model.words])
    kept = new_ids >= 0
    log_probs = np.full(len(words), NEVER)
    log_probs[new_ids[kept]] = model.level(1).log_prob[kept]
    probs = np.exp(log_probs)
    lacking = log_probs < NEVER + 1
    lacking[BOS] = False
    if lacking.any():
        probs[lacking] = max(1 - probs.sum(), probs[UNK], _LEAST_MASS_FOR_NEW_WORDS) / lacking.sum()
    levels = [Level(np.zeros(len(words), int), np.arange(len(words)), np.log(probs / probs.sum()))]

    places = new_ids
    for order in range(2, model.order + 1):
        level = model.level(order)
        history, word = places[level.history], new_ids[level.word]
        chosen = np.flatnonzero((history >= 0) & (word >= 0))
        chosen = chosen[np.argsort(history[chosen] * len(words) + word[chosen])]
        levels.append(Level(history[chosen], word[chosen], level.log_prob[chosen]))
        places = np.full(len(word), -1)
        places[chosen] = np.arange(len(chosen))
    return NgramModel.from_levels(words, levels)
