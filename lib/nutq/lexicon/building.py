"""Word classes from the spellings in a text, and from guesses where the text says too little."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from nutq.lexicon.guessing import MarkModel, guess_forms
from nutq.lexicon.lexicon import Form, Lexicon
from nutq.lexicon.spellings import agrees, is_possible, regularize, without_ending
from nutq.progress import progress
from nutq.settings.lexicon import LexiconSettings
from nutq.text import is_arabic, is_fully_marked, strip_daggers, strip_marks

Shares = dict[str, float]


@dataclass(slots=True)
class _Evidence:
    """What the text says about a word. Its spellings are keyed without their dagger alifs."""

    counts: Shares = field(default_factory=dict)  # of the fully marked ones
    partial: Shares = field(default_factory=dict)
    occurrences: int = 0  # of the fully marked ones, unweighted
    spoken: tuple[str, ...] = ()  # those in the transcripts

    def count_votes(self) -> None:
        """Each partly marked spelling is shared among the forms that it agrees with."""
        seen = dict(self.counts)
        for spelling, votes in self.partial.items():
            agreeing = {form: count for form, count in seen.items() if agrees(form, spelling)}
            for form, share in _normalized(agreeing).items():
                self.counts[form] += votes * share

    def prompt(self, word: str) -> str:
        """The spelling for the text model to complete."""
        if self.counts:
            return without_ending(max(self.counts, key=self.counts.__getitem__))
        return max(self.partial, key=self.partial.__getitem__, default=word)


def build_lexicon(
    words: Iterable[str],
    transcripts: Mapping[str, int],
    text: Mapping[str, int],
    settings: LexiconSettings,
    mark_model: MarkModel | None = None,
    analyze: Callable[[str], Sequence[str]] | None = None,
    listed: Iterable[str] = (),
) -> Lexicon:
    """A class for each bare word, and for each word of a user's `listed` spellings.

    `transcripts` and `text` count normalized spellings. A word that gets no form from them, the
    model or the analyzer keeps its commonest spelling, as a foreign word does."""
    asked: dict[str, list[str]] = defaultdict(list)
    for spelling in dict.fromkeys(listed):
        asked[strip_marks(spelling)] += [spelling] if strip_marks(spelling) != spelling else []
    classes = {word: _Evidence() for word in (*words, *asked)}
    daggered = _gather(classes, transcripts, text, settings.transcript_weight)
    prompts = {
        word: evidence.prompt(word)
        for word, evidence in classes.items()
        if evidence.occurrences < settings.guess_below
    }
    unfinished = (spelling for spellings in asked.values() for spelling in spellings)
    wanted = (
        s for s in (*prompts.values(), *unfinished) if is_arabic(s) and not is_fully_marked(s)
    )
    guesses = guess_forms(wanted, mark_model, settings.guesses) if mark_model else {}

    lexicon = {}
    for word, evidence in progress(classes.items(), "Weighing forms"):
        analyses = analyze(word) if analyze and is_arabic(word) else ()
        requests = _mixed(guesses.get(spelling, {spelling: 1}) for spelling in asked.get(word, ()))
        daggered |= {
            strip_daggers(form): form
            for form in (*analyses, *requests)
            if strip_daggers(form) != form
        }
        prior = _mixed([guesses.get(prompts.get(word, ""), {}), _even(analyses)])
        shares = _estimate(evidence, _without_daggers(prior), settings)
        if requests:  # they take half of the probability, unless the text knows nothing
            shares = _mixed([shares if evidence.counts else {}, _without_daggers(requests)])
        lexicon[word] = [
            Form(daggered.get(form, form), share, evidence.counts.get(form, 0.0))
            for form, share in (shares or {prompts[word]: 1.0}).items()
        ]
    return Lexicon(lexicon)


def _gather(
    classes: Mapping[str, _Evidence],
    transcripts: Mapping[str, int],
    text: Mapping[str, int],
    transcript_weight: float,
) -> dict[str, str]:
    """Fill the classes, and return the commonest way to write a form with dagger alif."""
    daggered: dict[str, float] = defaultdict(float)
    for counts, weight in ((transcripts, transcript_weight), (text, 1.0)):
        for written, count in progress(counts.items(), "Sorting spellings"):
            word = strip_marks(written)
            if word == written or word not in classes:
                continue
            evidence, written = classes[word], regularize(written)
            spelling = strip_daggers(written)
            if not is_possible(spelling):
                continue
            complete = is_fully_marked(spelling)
            evidence.occurrences += count * complete
            tally = evidence.counts if complete else evidence.partial
            tally[spelling] = tally.get(spelling, 0) + weight * count
            if counts is transcripts:
                evidence.spoken += (spelling,)
            if spelling != written:
                daggered[written] += weight * count
    for evidence in classes.values():
        if evidence.counts and evidence.partial:
            evidence.count_votes()
    return {strip_daggers(form): form for form in sorted(daggered, key=daggered.__getitem__)}


def _estimate(evidence: _Evidence, prior: Shares, settings: LexiconSettings) -> Shares:
    """Counts smoothed towards the prior, less the forms that are too rare or too many."""
    # Weights decide the shares, but only real occurrences make them surer.
    shares = _normalized(evidence.counts)
    scores = {form: share * evidence.occurrences for form, share in shares.items()}
    for form, share in (prior or _even(scores)).items():
        scores[form] = scores.get(form, 0) + settings.smoothing * share
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    least = settings.min_probability * sum(scores.values())
    kept = [f for f in ranked if scores[f] >= least or f in evidence.spoken] or ranked[:1]
    return _normalized({form: scores[form] for form in kept[: settings.max_forms]})


def _normalized(scores: Mapping[str, float]) -> Shares:
    total = sum(scores.values())
    return {form: score / total for form, score in scores.items()}


def _even(forms: Iterable[str]) -> Shares:
    return _normalized(dict.fromkeys(forms, 1.0))


def _mixed(distributions: Iterable[Mapping[str, float]]) -> Shares:
    """The average of those that are not empty."""
    total: Counter[str] = Counter()
    for shares in distributions:
        total.update(shares)
    return _normalized(total)


def _without_daggers(shares: Shares) -> Shares:
    return _mixed({strip_daggers(form): share} for form, share in shares.items())
