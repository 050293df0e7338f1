"""The systems in the results, each an option of the model, and which ones a model supports."""

from __future__ import annotations

from typing import TYPE_CHECKING

from nutq.errors import UserError

if TYPE_CHECKING:
    from nutq.recognizer.folder import ModelFolder

WHISPER_SYSTEMS = ("whisper_greedy", "whisper_beam", "whisper_letters")
TEXT_SYSTEMS = ("text", "ngram")
SYSTEMS = {
    "asr": ("default", "greedy", "grammar", "adapted", *WHISPER_SYSTEMS),
    "diacritics": ("default", *TEXT_SYSTEMS, "audio", "text_asr"),
}


def was_asked_for(model: ModelFolder, system: str) -> bool:
    """The costly systems stand in the results only if the settings call for them."""
    if system in WHISPER_SYSTEMS:
        return model.has("whisper")
    return system != "adapted" or model.tuning.adaptation.passes > 0


def hears_marks(model: ModelFolder) -> bool:
    return model.has("acoustic") and model.units.writes_marks


def why_left_out(model: ModelFolder, task: str, system: str) -> str | None:
    from nutq.lexicon.units import CharacterUnits

    if not model.has("acoustic") and (task == "asr" or system in ("audio", "text_asr")):
        return "it is a model of text alone"
    if system in WHISPER_SYSTEMS and not model.has("whisper"):
        return "it was trained without the setting whisper.model"
    if (task == "diacritics" or system == "whisper_letters") and not model.has("text_model"):
        return "the model was trained without any vowelled text"
    if system in ("default", *TEXT_SYSTEMS):
        return None
    units = model.units
    if system in ("audio", "text_asr") and not units.writes_marks:
        return f"{units.name} do not tell one vowelling from another"
    if system in ("greedy", "audio", "text_asr") and not units.reads_text:
        return f"{units.name} give no text without a lexicon"
    if system == "audio" and not isinstance(units, CharacterUnits):
        return f"{units.name} need the text model's candidate forms"
    if system == "text_asr" and not model.has("text_asr"):
        return "none of the held-out speech was vowelled"
    return None


def check_system(model: ModelFolder, task: str, system: str) -> None:
    if system not in SYSTEMS[task]:
        raise UserError(f"there is no system '{system}'; choose from {', '.join(SYSTEMS[task])}")
    if reason := why_left_out(model, task, system):
        raise UserError(f"this model lacks the {task} system '{system}': {reason}")


def check_diacritizer(model: ModelFolder, system: str, endings: str) -> None:
    check_system(model, "diacritics", system)
    if endings not in ("written", "spoken"):
        raise UserError(f"endings are written or spoken, not '{endings}'")
    if system == "text_asr" and endings == "spoken":
        raise UserError("the system text_asr gives only the endings that it learnt")
