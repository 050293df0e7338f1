"""The best alignment of sounds with a text of which only runs of words were said.

A path is either in a run, where it pairs, inserts and deletes at a price, or in a gap, where it
passes over any sounds and tokens for nothing. It pays at each edge between the two. To stay linear,
it keeps to a band around a chain of exact n-gram matches.
"""

from __future__ import annotations

from bisect import bisect_left
from typing import NamedTuple

import numpy as np
from numba import njit

UNPAIRED = -1
RUN = np.dtype(
    [("sound", "i8"), ("sound_end", "i8"), ("token", "i8"), ("token_end", "i8"), ("score", "f8")]
)

_OCCURRENCES = 16  # of an n-gram in the text: those nearest to where it is due
_DOUBT = 100  # an anchor binds only the sounds that are this far from it
_SLACK, _REACH = 50, 1000  # tokens: beyond the binding anchors, and at most from the nearest
_PAIR, _INSERT, _DELETE, _FROM_GAP, _PASS_SOUND, _PASS_TOKEN, _FROM_RUN = 0, 1, 2, 3, 0, 4, 8


class Scores(NamedTuple):
    """Log likelihood ratios against a gap. A place lies between two sounds or tokens, or at an
    end."""

    pair: np.ndarray  # (sounds, symbols)
    insert: np.ndarray  # (sounds,)
    delete: np.ndarray  # (symbols,)
    sound_edge: np.ndarray  # (sounds + 1,) of an edge at this place
    token_edge: np.ndarray  # (tokens + 1,) is added to that; -inf inside a word


class Band(NamedTuple):
    """For each place among the sounds, the first and the last place among the tokens."""

    low: np.ndarray
    high: np.ndarray


def anchors(heard: np.ndarray, written: np.ndarray) -> np.ndarray:
    """(anchors, 2): the longest chain of places, rising in both, at which an n-gram is the same."""
    order = max(4, round(np.log10(len(written) + 1)) + 1)  # so that few match by chance
    if min(len(heard), len(written)) < order:
        return np.zeros((0, 2), np.int64)
    both = np.concatenate([heard, written]).astype(np.int64)
    grams = np.lib.stride_tricks.sliding_window_view(both, order)
    codes = np.unique(grams @ (both.max() + 1) ** np.arange(order), return_inverse=True)[1]
    wanted, size = codes[: len(heard) - order + 1], len(written)
    index = np.sort(codes[len(heard) :] * size + np.arange(size - order + 1))
    due = np.searchsorted(index, wanted * size + np.arange(len(wanted)) * size // len(heard))
    near = index[
        (due[:, None] + np.arange(_OCCURRENCES)[::-1] - _OCCURRENCES // 2).clip(0, len(index) - 1)
    ]
    sounds, columns = np.nonzero(near // size == wanted[:, None])
    pairs = np.column_stack([sounds, near[sounds, columns] % size])
    return pairs[_longest_rise(pairs[:, 1].tolist())]


def band_around(chain: np.ndarray, sounds: int, tokens: int) -> Band:
    at, token = np.vstack([(0, 0), chain, (sounds, tokens)]).T
    places = np.arange(sounds + 1)
    before = token[(np.searchsorted(at, places - _DOUBT) - 1).clip(0)]
    after = token[np.searchsorted(at, places + _DOUBT).clip(max=len(at) - 1)]
    nearest = token[np.searchsorted((at[:-1] + at[1:]) / 2, places)]
    low = np.maximum(before - _SLACK, nearest - _REACH).clip(0)
    high = np.minimum(after + _SLACK, nearest + _REACH).clip(max=tokens)
    low[0] = 0
    return Band(low, np.maximum(high, np.append(low[1:], tokens)))


def best_runs(tokens: np.ndarray, scores: Scores, band: Band) -> tuple[np.ndarray, np.ndarray]:
    """The runs, each with its score less the edges', and the sound that each token is paired to."""
    offsets = np.concatenate([[0], np.cumsum(band.high - band.low + 1)])
    moves, in_run = _forward(tokens, *scores, *band, offsets)
    runs, paired = _trace(tokens, *scores[:3], moves, offsets[:-1] - band.low, in_run)
    return np.array(runs[::-1], RUN), paired


def _longest_rise(values: list[int]) -> list[int]:
    """The places of a longest strictly rising subsequence."""
    ends: list[int] = []
    before = []
    for place, value in enumerate(values):
        length = bisect_left(ends, value, key=values.__getitem__)
        before.append(ends[length - 1] if length else -1)
        ends[length : length + 1] = [place]
    chain = ends[-1:]
    while chain and before[chain[-1]] >= 0:
        chain.append(before[chain[-1]])
    return chain[::-1]


@njit(cache=True, nogil=True)
def _forward(
    tokens: np.ndarray,
    pair: np.ndarray,
    insert: np.ndarray,
    delete: np.ndarray,
    sound_edge: np.ndarray,
    token_edge: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    offsets: np.ndarray,
) -> tuple[np.ndarray, bool]:
    """Each cell's last move in a run and in a gap, and whether the best path ends in a run."""
    moves = np.empty(offsets[-1], np.uint8)
    run, gap = np.full(len(tokens) + 1, -np.inf), np.full(len(tokens) + 1, -np.inf)
    run[0] = gap[0] = 0.0
    for s in range(len(low)):
        diagonal = run[low[s] - 1] if s and low[s] > low[s - 1] else -np.inf
        for t in range(low[s], high[s] + 1):
            inside = run[t] + insert[s - 1] if s else run[t]
            inside_move, outside, outside_move = _INSERT, gap[t], _PASS_SOUND
            paired = diagonal + pair[s - 1, tokens[t - 1]] if s and t else -np.inf
            deleted = run[t - 1] + delete[tokens[t - 1]] if t > low[s] else -np.inf
            if paired > inside:
                inside, inside_move = paired, _PAIR
            if deleted > inside:
                inside, inside_move = deleted, _DELETE
            if t > low[s] and gap[t - 1] > outside:
                outside, outside_move = gap[t - 1], _PASS_TOKEN
            edge = sound_edge[s] + token_edge[t]
            if outside + edge > inside:
                inside, inside_move = outside + edge, _FROM_GAP
            elif inside + edge > outside:
                outside, outside_move = inside + edge, _FROM_RUN
            diagonal, run[t], gap[t] = run[t], inside, outside
            moves[offsets[s] + t - low[s]] = inside_move | outside_move
    return moves, bool(run[-1] > gap[-1])


@njit(cache=True, nogil=True)
def _trace(
    tokens: np.ndarray,
    pair: np.ndarray,
    insert: np.ndarray,
    delete: np.ndarray,
    moves: np.ndarray,
    rows: np.ndarray,
    in_run: bool,
) -> tuple[list[tuple[int, int, int, int, float]], np.ndarray]:
    runs, paired = [], np.full(len(tokens), UNPAIRED)
    s, t = sound_end, token_end = len(insert), len(tokens)
    score = 0.0
    while s or t:
        move = moves[rows[s] + t]
        if not in_run:
            if move & _FROM_RUN:
                in_run, sound_end, token_end, score = True, s, t, 0.0
            elif move & _PASS_TOKEN:
                t -= 1
            else:
                s -= 1
        elif (move := move & _FROM_GAP) == _FROM_GAP:
            in_run = False
            runs.append((s, sound_end, t, token_end, score))
        elif move == _PAIR:
            s, t = s - 1, t - 1
            paired[t] = s
            score += pair[s, tokens[t]]
        elif move == _INSERT:
            s -= 1
            score += insert[s]
        else:
            t -= 1
            score += delete[tokens[t]]
    if in_run:
        runs.append((0, sound_end, 0, token_end, score))
    return runs, paired
