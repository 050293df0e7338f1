"""Error rates of vowelled recognition, of diacritization and of named entities."""

from nutq.score.asr import score_asr
from nutq.score.diacritics import score_diacritics
from nutq.score.entities import score_entities
from nutq.score.scores import Scores

__all__ = ["Scores", "score_asr", "score_diacritics", "score_entities"]
