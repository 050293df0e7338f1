"""Error rates of vowelled recognition and of diacritization."""

from nutq.score.asr import score_asr
from nutq.score.diacritics import score_diacritics
from nutq.score.scores import Scores

__all__ = ["Scores", "score_asr", "score_diacritics"]
