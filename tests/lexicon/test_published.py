import json
import runpy
from pathlib import Path

import numpy as np
import pytest
from transformers import Wav2Vec2CTCTokenizer

from nutq.acoustic.posteriors import Posteriors
from nutq.errors import UserError
from nutq.graphs.alignment import align_words
from nutq.graphs.decoding import decoding_graph
from nutq.graphs.phrases import grammar_graph, phrase_word
from nutq.graphs.vowelling import GivenWord
from nutq.lexicon.lexicon import Form, Lexicon
from nutq.lexicon.units import PublishedUnits, load_units
from nutq.lm.model import SPECIAL_WORDS, Level, NgramModel
from nutq.search.decoder import decode, search_to_the_end
from nutq.settings.search import GraphSettings, SearchSettings, Weights
from nutq.text import MARKS, join_marks, normalize, strip_marks
from nutq.text.script import FATHA, FOREIGN_LETTERS, LETTERS, SHADDA

CHECKPOINTS = runpy.run_path(Path(__file__).parents[1] / "checkpoints.py")
make_published_ctc = CHECKPOINTS["make_published_ctc"]

FORMS = normalize("عَلَّمَ كَتَبَ مَكْتَبٌ سَلَامٌ فِي شَمْسٌ مُسْلِمٌ").split()
LEXICON = Lexicon({strip_marks(form): [Form(form, 1, 1)] for form in FORMS})
SEARCH = SearchSettings(60.0, np.inf, weights=Weights(0.5, 0.5, 0.0))
TEXT = f"{FORMS[0]} {FORMS[2]}"


@pytest.fixture(scope="module", params=[True, False], ids=["marks", "bare"])
def folder(request, tmp_path_factory):
    return make_published_ctc(tmp_path_factory.mktemp("ctc"), marks=request.param)


@pytest.fixture(scope="module")
def units(folder):
    return PublishedUnits.of(str(folder))


def written(text, units):
    return text if units.writes_marks else strip_marks(text)


def spoken(text, units, spelling=0):
    ids = [i for form in text.split() for i in (units.boundary, *units.spell(form)[spelling][0])]
    log_probs = np.full((2 * len(ids) - 2, len(units.symbols)), -30, np.float32)
    log_probs[np.arange(0, len(log_probs), 2), ids[1:]] = log_probs[1::2, units.blank] = 0
    return log_probs


def test_each_output_is_one_unit(folder, units):
    tokenizer = Wav2Vec2CTCTokenizer.from_pretrained(folder)
    assert sorted(units.rows) == list(range(len(tokenizer)))
    assert tokenizer.convert_ids_to_tokens(units.rows) == ["[PAD]", "|", *units.symbols[2:]]
    assert {"<s>", "</s>"} < set(units.symbols)


def test_greedy_text_is_the_tokenizers(folder, units):
    tokenizer, rng = Wav2Vec2CTCTokenizer.from_pretrained(folder), np.random.default_rng(0)
    for _ in range(50):
        logits = rng.normal(size=(40, len(tokenizer)))
        logits[:, units.rows[:2]] += 1.5
        text = tokenizer.decode(logits.argmax(1), clean_up_tokenization_spaces=False)
        for token in ("[UNK]", "<s>", "</s>", "-"):
            text = text.replace(token, "")
        assert Posteriors(logits[:, units.rows]).greedy_text(units) == normalize(text)


def test_what_is_spelt_is_read_back(units):
    rng, letters = np.random.default_rng(0), sorted(set(LETTERS) - set(FOREIGN_LETTERS))
    for _ in range(200):
        form = normalize(join_marks("".join(rng.choice(letters, 4)), rng.integers(15, size=4)))
        spellings = units.spell(form)
        assert {units.read(ids) for ids, _ in spellings} == {written(form, units)}
        assert sum(probability for _, probability in spellings) == pytest.approx(1)


def test_many_shaddas_have_few_spellings(units):
    assert len(units.spell(40 * f"ب{SHADDA}{FATHA}")) == 1 + units.writes_marks


def test_variants_of_letters_are_read():
    assert PublishedUnits("ٱلهx؟", range(7)).read([2, 3, 3, 4, 5, 6]) == "الله"


def test_missing_letters(tmp_path):
    units = PublishedUnits.of(str(make_published_ctc(tmp_path, lacking="أظ")))
    assert units.spell("أَب") == units.spell("اَب") and units.spell("پ") == units.spell("ب")
    assert units.spell("ظَنَّ") == []
    words = [GivenWord(letters, np.zeros((2, len(MARKS)))) for letters in ("أب", "ظن")]
    aligned = align_words(words, units, spoken("أَبٌ طَنَّ", units))
    assert [word.form for word in aligned.words] == ["أَبٌ", "ظن"]


def test_saved_and_loaded(units, tmp_path):
    units.save(tmp_path / "units.json")
    loaded = load_units(tmp_path / "units.json")
    assert (loaded.rows, loaded.spell(FORMS[0])) == (units.rows, units.spell(FORMS[0]))


@pytest.mark.parametrize("spelling", [0, -1])
def test_alignment_hears_marks_in_either_order(units, spelling):
    words = [GivenWord(w, np.zeros((len(w), len(MARKS)))) for w in strip_marks(TEXT).split()]
    aligned = align_words(words, units, spoken(TEXT, units, spelling))
    assert written(" ".join(word.form for word in aligned.words), units) == written(TEXT, units)
    assert aligned.acoustic == 0


@pytest.mark.parametrize("spelling", [0, -1])
def test_decoding_with_an_unknown_word(units, spelling):
    words = [*SPECIAL_WORDS, *LEXICON]
    unigrams = Level(np.zeros(len(words), int), np.arange(len(words)), np.full(len(words), -2.5))
    lm = NgramModel.from_levels(words, [unigrams])
    graph = decoding_graph(LEXICON, units, lm, GraphSettings())
    best = decode(graph, spoken(f"{TEXT} لَمَسَ", units, spelling), SEARCH).best_path(SEARCH.weights)
    assert best.text == f"{TEXT} {written('لَمَسَ', units)}"


def test_a_grammar(units):
    phrases = [[phrase_word(word, LEXICON, word) for word in (first, "لمس")] for first in LEXICON]
    graph = grammar_graph(phrases, units)
    lattice = search_to_the_end(graph, spoken(f"{FORMS[0]} لَمَسَ", units, -1), SEARCH)
    best = lattice.best_path(SEARCH.weights)
    assert ([graph.words[word] for word in best.arcs["word"]], best.acoustic) == (["علم", "لمس"], 0)


def rewritten(folder, change):
    vocabulary = json.loads((folder / "vocab.json").read_text(encoding="utf-8"))
    (folder / "vocab.json").write_text(json.dumps({change(t): i for t, i in vocabulary.items()}))
    return str(folder)


def test_a_space_as_the_delimiter(tmp_path):
    folder = make_published_ctc(tmp_path)
    rows = PublishedUnits.of(str(folder)).rows
    assert PublishedUnits.of(rewritten(folder, lambda t: t.replace("|", " "))).rows == rows


def test_checkpoints_that_cannot_serve(tmp_path, tiny_whisper):
    latin = rewritten(make_published_ctc(tmp_path / "latin"), lambda token: ascii(token)[1:-1])
    (make_published_ctc(tmp_path / "mute") / "vocab.json").unlink()
    for checkpoint, message in (
        (tiny_whisper, "no CTC head"),
        (latin, "no Arabic letters"),
        (tmp_path / "mute", "named vocab.json"),
        (tmp_path, "config.json"),
    ):
        with pytest.raises(UserError, match=f"(?s)units.kind=published cannot use .*{message}"):
            PublishedUnits.of(str(checkpoint))
