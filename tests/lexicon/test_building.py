"""Words are written in Buckwalter's transliteration, in which their marks can be read."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nutq.cli import main
from nutq.lexicon.building import build_lexicon
from nutq.lexicon.lexicon import Form, Lexicon
from nutq.settings.lexicon import LexiconSettings
from nutq.text import MARK_CLASS, MARKS, from_buckwalter, normalize, strip_marks, to_buckwalter


def mark_model(words):
    """Fatha on every letter; on the last, damma 0.75 and kasra 0.25."""
    fatha, damma, kasra = (MARK_CLASS[from_buckwalter(vowel)] for vowel in "aui")
    results = [np.full((len(strip_marks(word)), len(MARKS)), -30.0) for word in words]
    for log_probs in results:
        log_probs[:-1, fatha] = 0
        log_probs[-1, [damma, kasra]] = np.log([0.75, 0.25])
    return results


def build(words, text, transcripts=None, model=None, analyze=None, listed="", **options):
    def arabic(counts):
        return {from_buckwalter(word): count for word, count in (counts or {}).items()}

    lexicon = build_lexicon(
        from_buckwalter(words).split(),
        arabic(transcripts),
        arabic(text),
        LexiconSettings(**{"smoothing": 1.0, **options}),
        model,
        analyze,
        from_buckwalter(listed).split(),
    )
    return {
        to_buckwalter(form.spelling): (pytest.approx(form.probability), form.count)
        for forms in lexicon.values()
        for form in forms
    }


def test_transcripts_outweigh_text_and_counts_are_smoothed():
    forms = build("mn", {"mino": 6, "mano": 3, "Eano": 9}, {"mano": 2}, transcript_weight=5)
    assert forms == {"mano": ((11 * 13 / 19 + 0.5) / 12, 13), "mino": ((11 * 6 / 19 + 0.5) / 12, 6)}


def test_partly_marked_words_vote_but_give_no_form():
    text = {"Ealima": 3, "Eal~ama": 1, "Eilomu": 4, "Ealm": 8, "Eulm": 50, "Elm": 1000}
    counts = {form: count for form, (_, count) in build("Elm", text).items()}
    assert counts == {"Ealima": 9, "Eal~ama": 3, "Eilomu": 4}


def test_dagger_alif_and_habits_of_spelling_make_no_new_form():
    assert build("h*A", {"ha*aA": 9, "ha`*aA": 1}) == {"ha`*aA": (1, 10)}
    assert build("<n", {"<no": 9, "<ino": 1}) == {"<ino": (1, 10)}


def test_rare_forms_are_dropped_unless_spoken():
    text = {"mino": 9000, "mano": 900, "muno": 1, "mNno": 500}
    assert set(build("mn", text, min_probability=0.01)) == {"mino", "mano"}
    assert set(build("mn", text, {"man~a": 1}, min_probability=0.01)) == {"mino", "mano", "man~a"}
    assert build("mn", text, max_forms=1) == {"mino": (1, 9000)}


def test_the_text_model_vowels_unseen_words_and_keeps_their_few_marks():
    assert build("qlm", {"qlm": 5}, model=mark_model) == {"qalamu": (0.75, 0), "qalami": (0.25, 0)}
    assert set(build("ktb", {"kutb": 2}, model=mark_model)) == {"kutabu", "kutabi"}


def test_a_rare_word_gets_other_endings_and_a_common_one_does_not():
    forms = build("Elm qlm", {"Eiloma": 3, "qalama": 30}, model=mark_model, guess_below=10)
    assert forms == {
        "Eiloma": (3 / 4, 3),
        "Eilomu": (0.75 / 4, 0),
        "Eilomi": (0.25 / 4, 0),
        "qalama": (1, 30),
    }


def test_the_analyzer_adds_forms():
    forms = build("ktb", {"kataba": 3}, analyze=lambda word: [from_buckwalter("kutiba")])
    assert forms == {"kataba": (0.75, 3), "kutiba": (0.25, 0)}


def test_listed_words_are_added_as_they_are_written():
    forms = build("Elm", {"Eilomu": 90}, model=mark_model, listed="Ealamu nuToq Elm zHl")
    assert forms == {
        "Eilomu": (0.5, 90),
        "Ealamu": (0.5, 0),
        "nuToqu": (0.75, 0),
        "nuToqi": (0.25, 0),
        "zaHalu": (0.75, 0),
        "zaHali": (0.25, 0),
    }


SPELLINGS = st.text(from_buckwalter("ktAw<aiuoN~`"), min_size=1, max_size=6).map(normalize)


@settings(derandomize=True, deadline=None)
@given(
    st.dictionaries(SPELLINGS.filter(bool), st.integers(1, 50), max_size=12),
    st.lists(SPELLINGS.filter(bool), max_size=2),
    st.sampled_from([None, mark_model]),
)
def test_each_word_has_a_distribution_over_its_own_forms(text, listed, model):
    words = sorted({strip_marks(word) for word in text} | {"nutq"})
    lexicon = build_lexicon(words, {}, text, LexiconSettings(), model, listed=listed)
    assert set(lexicon) == {*words, *map(strip_marks, listed)}
    for word, forms in lexicon.items():
        assert sum(form.probability for form in forms) == pytest.approx(1)
        assert {strip_marks(form.spelling) for form in forms} == {word}
        assert all(normalize(form.spelling) == form.spelling for form in forms)


@pytest.fixture
def bare_text(tmp_path):
    files = {
        "sources.tsv": "name\tkind\tvowelling\tsentences\twords\ncalls\ttranscripts\tnone\t1\t2\n",
        "calls.train.txt": "افتح الباب\n",
        "words.txt": "افتح\nالباب\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    return tmp_path


@pytest.mark.parametrize(
    ("name", "content"), [("names.txt", "\ufeffنُطْقٌ،\r\n\r\n"), ("names.csv", "Word;Note\nنُطْقٌ;x\n")]
)
def test_the_command_needs_no_vowelled_text(bare_text, name, content):
    (bare_text / name).write_text(content, encoding="utf-8")
    folders = [str(bare_text / folder) for folder in (".", ".", "no text model", "out")]
    main(["make-lexicon", *folders, "--set", f"lexicon.word_lists={bare_text / name}"])
    assert dict(Lexicon.read(bare_text / "out" / "lexicon.tsv")) == {
        "افتح": (Form("افتح", 1, 0),),
        "الباب": (Form("الباب", 1, 0),),
        "نطق": (Form("نُطْقٌ", 1, 0),),
    }


def test_a_missing_word_list_is_named(bare_text):
    folders = [str(bare_text)] * 2 + [str(bare_text / "out")]
    with pytest.raises(SystemExit, match=r"absent\.txt: No such file"):
        main(["make-lexicon", *folders, "--set", "lexicon.word_lists=absent.txt"])
