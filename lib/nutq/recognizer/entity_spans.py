"""A transcript with a tag for each word, and the entities that these make."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any, NamedTuple

from nutq.text.tags import Tagged

if TYPE_CHECKING:
    from nutq.entities.decoding import TagScores
    from nutq.recognizer.formats import Result
    from nutq.recognizer.transcript import Transcript


class Entity(NamedTuple):
    type: str
    text: str
    start: float  # seconds
    end: float
    confidence: float  # that of its least sure word times that of its least sure tag

    def cells(self) -> dict[str, Any]:
        times = {"start": round(self.start, 2), "end": round(self.end, 2)}
        return self._asdict() | times | {"confidence": round(self.confidence, 3)}


class TaggedTranscript(NamedTuple):
    transcript: Transcript
    scores: TagScores

    @property
    def tagged(self) -> Tagged:
        """As a str, it is the text with inline tags."""
        return Tagged(tuple(word.text for word in self.transcript.words), self.scores.best()[0])

    @property
    def entities(self) -> list[Entity]:
        entities, sureness = [], self.scores.best()[1]
        for name, start, end in self.tagged.spans:
            words = self.transcript.words[start:end]
            confidence = min(word.confidence for word in words) * float(sureness[start:end].min())
            text = " ".join(word.text for word in words)
            entities.append(Entity(name, text, words[0].start, words[-1].end, confidence))
        return entities


def entity_keys(result: Result) -> dict[str, Any]:
    """What a result's JSON gains."""
    if result.tags is None:
        return {}
    return {
        "entities": [e.cells() for e in TaggedTranscript(result.transcript, result.tags).entities]
    }


def entity_columns(result: Result) -> dict[str, str]:
    """What its row of a table gains."""
    if result.tags is None:
        return {}
    spans = json.dumps(entity_keys(result)["entities"], ensure_ascii=False)
    return {
        "entities": str(TaggedTranscript(result.transcript, result.tags).tagged),
        "spans": spans,
    }
