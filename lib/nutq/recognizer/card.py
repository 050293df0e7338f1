"""A model folder's card, README.md, and the notice that it shows when it is opened."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from nutq import __version__
from nutq.settings.card import CardSettings
from nutq.tables import Row, markdown_table
from nutq.tables.writing import markdown_text

_NOTICE = "notice.txt"
_PARTS = {
    "acoustic": "the CTC acoustic model",
    "whisper": "Whisper, as an encoder-decoder",
    "graph": "the decoding graph",
    "lm": "the n-gram language model",
    "lexicon.tsv": "the words, and their vowelled forms",
    "text_model": "the diacritizer of text",
    "text_asr": "the diacritizer of text and recognized speech",
}


def read_notice(folder: Path) -> str:
    """Without control characters, as the folder may be anyone's."""
    if not (folder / _NOTICE).is_file():
        return ""
    words = (folder / _NOTICE).read_text(encoding="utf-8-sig", errors="replace").split()
    return "".join(filter(str.isprintable, " ".join(words)))


def write_card(
    folder: Path, settings: CardSettings, speech: Iterable[Row] = (), checkpoint: str = ""
) -> None:
    """`speech` has the training transcripts, and `checkpoint` is where training started from.
    One that is a folder of this machine is not named."""
    import yaml

    hears = (folder / "acoustic").is_dir()
    on_the_hub = hears and checkpoint.count("/") == 1 and not Path(checkpoint).parent.exists()
    metadata = {
        "language": ["ar"],
        "library_name": "nutq",
        "pipeline_tag": "automatic-speech-recognition" if hears else "token-classification",
        "tags": ["arabic", "diacritization"],
        "license": settings.license,
        "base_model": checkpoint if on_the_hub and checkpoint[0].isalnum() else "",
    }
    uses = ["transcribe --model MODEL talk.mp3"] * hears + ["diacritize --model MODEL text.txt"]
    parts = [{"Part": k, "What it is": v} for k, v in _PARTS.items() if (folder / k).exists()]
    sections = [
        f"---\n{yaml.safe_dump({k: v for k, v in metadata.items() if v}, sort_keys=False)}---",
        f"# A nutq model for vowelled Arabic {'speech' if hears else 'text'}",
        settings.notice and f"**{markdown_text(settings.notice)}**",
        f"Made with nutq {__version__}. MODEL is this folder, or its name on the hub.",
        "```sh\n" + "".join(f"nutq {use}\n" for use in uses) + "```",
        "## Parts\n\n" + markdown_table(parts),
        "Weights are safetensors and NumPy arrays. No file is a pickle.",
    ]
    if sets := _sets(speech):
        sections.append("## Training speech\n\n" + markdown_table(sets))
        sections.append("Expect more errors on speech that is unlike this.")
    card = "\n\n".join(section.rstrip() for section in sections if section)
    (folder / "README.md").write_text(card + "\n", encoding="utf-8")
    if settings.notice:
        (folder / _NOTICE).write_text(settings.notice + "\n", encoding="utf-8")


def _sets(speech: Iterable[Row]) -> list[dict[str, object]]:
    sets = defaultdict(list)
    for row in speech:
        sets[row["set"]].append(row)
    return [
        {
            "Set": name,
            "Utterances": len(rows),
            "Speakers": len({row["speaker"] for row in rows}),
            "Vowelling": rows[0]["vowelling"],
        }
        for name, rows in sets.items()
    ]
