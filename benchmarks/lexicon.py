"""How well a lexicon foresees the forms of held-out text, and how fast it is read and spelt."""

import argparse
import time
from math import exp, log
from pathlib import Path
from typing import get_args, get_type_hints

from nutq.lexicon.lexicon import Lexicon
from nutq.lexicon.spellings import regularize
from nutq.lexicon.units import make_units
from nutq.lm.sources import DEV, read_sources
from nutq.settings.units import UnitsSettings
from nutq.tables import read_lines
from nutq.text import is_fully_marked, strip_daggers, strip_marks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lexicon", type=Path, help="the output of make-lexicon")
    parser.add_argument("text", type=Path, help="the output of prepare-text")
    args = parser.parse_args()

    start = time.process_time()
    lexicon = Lexicon.read(args.lexicon / "lexicon.tsv")
    print(f"read {len(lexicon):,} words in {time.process_time() - start:.2f} CPU s")
    sources = [source for source in read_sources(args.text) if source.vowelling != "none"]
    for path in (args.text / DEV, *(source.held_out for source in sources)):
        print(f"{path.name}: {coverage(lexicon, words_of(path))}")

    spellings = [form.spelling for forms in lexicon.values() for form in forms]
    transcripts = [w for s in sources if s.kind == "transcripts" for w in words_of(s.train)]
    for kind in get_args(get_type_hints(UnitsSettings)["kind"]):
        units = make_units(transcripts, UnitsSettings(kind))
        start = time.process_time()
        count = sum(len(units.spell(spelling)) for spelling in spellings)
        seconds = time.process_time() - start
        print(f"{kind}: {len(spellings):,} forms, {count:,} spellings, {seconds:.1f} CPU s")


def words_of(path: Path) -> list[str]:
    return [word for line in read_lines(path) for word in line.split()]


def coverage(lexicon: Lexicon, words: list[str]) -> str:
    """Over the fully marked words whose class the lexicon has."""
    forms = [strip_daggers(regularize(word)) for word in words if strip_marks(word) in lexicon]
    forms = list(filter(is_fully_marked, forms))
    found = [
        (rank, log(known.probability))
        for form in forms
        for rank, known in enumerate(lexicon[strip_marks(form)])
        if strip_daggers(known.spelling) == form
    ]
    if not found:
        return "no vowelled word of the lexicon"
    first = sum(rank == 0 for rank, _ in found)
    perplexity = exp(-sum(log_prob for _, log_prob in found) / len(found))
    return (
        f"{len(forms):,} words; the form is listed for {len(found) / len(forms):.1%}, "
        f"first for {first / len(forms):.1%}; perplexity {perplexity:.2f} where listed"
    )


if __name__ == "__main__":
    main()
