"""Common slips of unvowelled writing, found and mended from the counts of a corpus.

Only words without marks are touched. A spelling is a slip if a near twin is far more common,
unless careful text (transcripts and fully vowelled sources) shows it to be a word of its own.
Where both may be words, as نادية and ناديه, the twin must also be known by the same neighbours.
"""

# Right-to-left words are easier to read in one string than in a list.
# ruff: noqa: SIM905

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import compress, pairwise
from operator import or_

from nutq.lm.prepare.nouns import has_article
from nutq.text import is_arabic

Pair = tuple[str, str]

_FINAL_TWINS = {"ى": "ي", "ة": "ه"}
# What was written, then what was meant. One hamza for another (أن, إن) makes a different word.
_MISSING_HAMZA = {"اأ", "اإ", "اآ"}
_OTHER_SLIPS = {"إا", "ىي", "يى", "ةه", "هة"}
_ONLY_FINAL = "ةى"
_NON_JOINING = "اأإآدذرزوؤء" + _ONLY_FINAL  # a lost space after these cannot be seen
# Words that look like slips for a far more common one, for when there is no careful text.
_REAL_WORDS = frozenset("علي وعلي إلي لدي سوي والي يعنى بنى وفى حاله صوره فكره جده".split())
_IMPERFECT_VERB = re.compile("[وف]?[سل]?[يتن]..").match

_MISSING_HAMZA_ODDS = 2  # the commonest slip needs the least evidence
_ODDS = 10
_ADDED_DOTS_ODDS = 100  # writers leave the dots off ة far more often than they add them
_CAREFUL_SHARE = 0.02
_RARE = 2
_COMMON = 5


class Mender:
    """Make one from word counts, add `count_pairs` of all the text to `pairs`, then `mend`."""

    def __init__(self, counts: Counter[str], careful: Counter[str]) -> None:
        """`counts` is of bare words in all sources, including the `careful` ones."""
        self.counts = counts
        self.pairs: Counter[Pair] = Counter()
        self.respellings = dict(_respellings(counts, careful))
        self.common = {
            word
            for word, count in counts.items()
            if count >= _COMMON and len(word) > 1 and word not in self.respellings
        }
        self.rare = {
            word
            for word, count in counts.items()
            if count <= _RARE and word not in careful and word not in self.respellings
        }
        self.splits = {word: splits for word in self.rare if (splits := self._splits(word))}
        with_stray_letter = (word for word in self.rare if word[1:] in self.common)
        self._suspects = {*self.respellings, *self.splits, *with_stray_letter}
        self._halves = {pair for splits in self.splits.values() for pair in splits}
        self._watched = set(self.respellings)
        for word, twins in self.respellings.items():
            if len(twins) > 1 or _may_be_a_word(word, twins[0]):
                self._watched.update(twins)

    def count_pairs(self, sentences: list[str]) -> Counter[Pair]:
        """Those pairs of neighbours that will settle a doubt."""
        words = f" {'  '.join(sentences)} ".split(" ")  # an empty word around each sentence
        watched = list(map(self._watched.__contains__, words))
        halves = map(self._halves.__contains__, pairwise(words))
        return Counter(compress(pairwise(words), map(or_, map(or_, watched, watched[1:]), halves)))

    def mend(self, sentence: str, mended: Counter[str]) -> str:
        if self._suspects.isdisjoint(sentence.split()):
            return sentence
        words = [""]
        for word, after in pairwise([*sentence.split(), ""]):
            if word not in self._suspects:
                words.append(word)
            elif word in self.respellings:
                right = self._respell(words[-1], word, after)
                if right != word:
                    mended[_kind_of_slip(word, right)] += 1
                words.append(right)
            elif pair := self._respace(words[-1], word):
                mended["spacing"] += 1
                words[-1:] = pair
            else:
                words.append(word)
        return " ".join(words[1:])

    def _respell(self, before: str, word: str, after: str) -> str:
        """The word itself where its neighbours vouch for it, or do not vouch for its twin."""
        for neighbour, pair in ((before, (before, word)), (after, (word, after))):
            if neighbour and self.pairs[pair] > max(_RARE, self.counts[neighbour] / 2):
                return word  # a name that is always written so
        twin = max(self.respellings[word], key=lambda twin: self.pairs[before, twin])
        fits = self.pairs[before, twin] and self.pairs[twin, after]
        return twin if fits or not _may_be_a_word(word, twin) else word

    def _respace(self, before: str, word: str) -> tuple[str, ...]:
        """Both words anew, if `word` is two words or starts with the last letter of `before`."""
        for first, second in self.splits.get(word, ()):
            if first.endswith("ة") or self.pairs[first, second] > _RARE:
                return before, first, second
        if before in self.rare or (before and word[0] in _ONLY_FINAL):
            moved = (before + word[0], word[1:])
            if self.common.issuperset(moved):
                return moved
        return ()

    def _splits(self, word: str) -> list[Pair]:
        return [
            (word[:cut], word[cut:])
            for cut in range(2, len(word) - 1)
            if word[cut - 1] in _NON_JOINING
            and word[:cut] in self.common
            and word[cut:] in self.common
        ]


def _respellings(counts: Counter[str], careful: Counter[str]) -> Iterator[tuple[str, list[str]]]:
    """Each slip with the words that it may stand for, commonest first."""
    twins = defaultdict(list)
    for word in filter(is_arabic, counts):
        last = _FINAL_TWINS.get(word[-1], word[-1])
        twins[word[:-1].replace("أ", "ا").replace("إ", "ا").replace("آ", "ا") + last].append(word)
    for words in twins.values():
        if len(words) == 1:
            continue
        words.sort(key=lambda word: (-counts[word], word))
        enough = _CAREFUL_SHARE * sum(careful[word] for word in words)
        right: list[str] = []
        for word in words:
            is_real = word in _REAL_WORDS or careful[word] > enough
            meant = [twin for twin in right if _is_slip(word, twin, counts, careful)]
            if meant and not is_real:
                yield word, meant
            else:
                right.append(word)


def _is_slip(word: str, twin: str, counts: Counter[str], careful: Counter[str]) -> bool:
    changes = {wrong + right for wrong, right in zip(word, twin, strict=True) if wrong != right}
    if changes <= _MISSING_HAMZA and not word.endswith("اة"):  # مباراة lacks no hamza
        return counts[twin] >= max(_MISSING_HAMZA_ODDS * counts[word], _COMMON)
    # Judged by the careless text alone: سيدة is a word of the news, however rare in the classics.
    odds = _ADDED_DOTS_ODDS if "ةه" in changes and not has_article(twin) else _ODDS
    outnumbered = counts[twin] - careful[twin] >= odds * (counts[word] - careful[word])
    return outnumbered and changes <= _MISSING_HAMZA | _OTHER_SLIPS


def _may_be_a_word(word: str, twin: str) -> bool:
    """Whether Arabic text could well have both."""
    if word[-1] == twin[-1]:
        return len(word) == 3 and word[1] == "ا"  # a foreign syllable, as باخ or لاب
    if word[-1] in "ةه":
        return not has_article(twin)  # which bars the pronoun of مديره
    if word[-1] == "ى":
        return bool(_IMPERFECT_VERB(twin))  # whose passive is يجرى
    return word[-1] == "ي"  # an adjective, as العظمي


def _kind_of_slip(word: str, right: str) -> str:
    if word[-1] != right[-1] and word[-1] in "ىي":
        return "alif maqsura"
    return "ta marbuta" if word[-1] != right[-1] and word[-1] in "ةه" else "hamza"
