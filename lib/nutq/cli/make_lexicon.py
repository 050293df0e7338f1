"""Give each word of a vocabulary its vowelled forms and their probabilities: OUT/lexicon.tsv."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from pathlib import Path

from nutq.cli.options import add_settings_arguments, settings_from


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("text", type=Path, metavar="TEXT", help="the output of prepare-text")
    parser.add_argument(
        "vocabulary",
        type=Path,
        metavar="VOCABULARY",
        help="the output of choose-vocabulary, or a file of words",
    )
    parser.add_argument(
        "text_model",
        type=Path,
        nargs="?",
        metavar="TEXT_MODEL",
        help="the output of train-text-model; without it, words never seen vowelled stay bare",
    )
    parser.add_argument("out", type=Path, metavar="OUT")
    add_settings_arguments(parser)


def run(args: Namespace) -> None:
    from nutq.lexicon.analyzer import Analyzer
    from nutq.lexicon.building import build_lexicon
    from nutq.lexicon.word_lists import read_words
    from nutq.lm.sources import read_sources
    from nutq.progress import notify, progress
    from nutq.tables import read_lines
    from nutq.text import strip_marks

    settings = settings_from(args).lexicon
    sources = read_sources(args.text)
    vocabulary = args.vocabulary / "words.txt" if args.vocabulary.is_dir() else args.vocabulary
    words = [strip_marks(word) for word in read_words(vocabulary)]
    listed = [word for path in settings.word_lists for word in read_words(path)]
    analyzer = Analyzer() if settings.analyzer else None
    mark_model = None
    if args.text_model and any(source.vowelling != "none" for source in sources):
        from nutq.text_model.model import TextModel

        mark_model = TextModel.load(args.text_model).mark_log_probs

    counts: dict[str, Counter[str]] = {"transcripts": Counter(), "text": Counter()}
    for source in sources:
        lines = progress(read_lines(source.train), f"Counting {source.name}")
        counts[source.kind].update(word for line in lines for word in line.split())
    lexicon = build_lexicon(
        words, counts["transcripts"], counts["text"], settings, mark_model, analyzer, listed
    )
    lexicon.write(args.out / "lexicon.tsv")
    forms = [form for forms in lexicon.values() for form in forms]
    seen = sum(form.count > 0 for form in forms)
    notify(f"{len(lexicon)} words with {len(forms)} forms, of which {seen} were seen in the text")
