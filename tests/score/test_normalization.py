import random
import shutil
import subprocess

import pytest

from nutq.errors import UserError
from nutq.score import score_asr
from nutq.score.alignment import Texts
from nutq.score.alternatives import settle
from nutq.score.normalization import load_normalization


@pytest.fixture
def glm(tmp_path):
    def write(rules):
        (tmp_path / "rules.glm").write_text(f";; rules\n{rules}\n", encoding="utf-8")
        return load_normalization(str(tmp_path / "rules.glm"))

    return write


def lexical(normalization, reference, hypothesis=""):
    texts = normalization(Texts([reference], [hypothesis]))
    return texts.references[0], texts.hypotheses[0]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("hamza", "الي اخر مدرسه مؤمن سئل ماء 12"),
        ("speech-ner", "الى اخر مدرسة مومن سيل ما 12"),
    ],
)
def test_named_normalizations(name, expected):
    assert lexical(load_normalization(name), "إِلَى آخر مدرسة، مؤمن سئل ماء ١٢")[0] == expected


def test_a_normalization_changes_the_lexical_rates_alone():
    texts = ["إِلَى الْمَدْرَسَةِ"], ["اِلَي الْمَدْرَسَهِ"]
    plain = score_asr(*texts).pooled()
    folded = score_asr(*texts, normalization=load_normalization("hamza")).pooled()
    assert plain["wer_lexical"] == 100
    assert folded == plain | {"wer_lexical": 0, "cer_lexical": 0}


def test_glm_rules_meet_bare_words_whatever_their_marks_and_punctuation(glm):
    rules = glm("* name 'test'\nابو => أبو / [ ] __ [ ]\nعبدالله => عَبْد الله ;; two words")
    assert lexical(rules, "ابُو، عَبْدُاللهِ ابوك")[0] == "أبو عبد الله ابوك"


def test_a_symbol_keeps_a_hesitation_apart_from_the_word_that_it_resembles(glm):
    assert lexical(glm("%أم => / [ ] __ [ ]"), "%أم أم")[0] == "أم"


def test_glm_sections_and_alternations(glm):
    rules = glm(';; INPUT_DEPENDENT_APPLICATION = "ctm"\n[مش] => [{ليس / ما هو / @}] / [ ] __ [ ]')
    assert lexical(rules, "ما هو مش هنا", "مش هنا") == ("ما هو مش هنا", "ما هو هنا")
    assert lexical(rules, "هنا", "مش هنا") == ("هنا", "هنا")


def test_glm_headers(glm):
    assert lexical(glm("OK => fine"), "ok OK")[0] == "fine fine"
    assert lexical(glm("* case_sensitive = 'T'\nOK => fine"), "ok OK")[0] == "ok fine"
    assert lexical(glm("* COPY_NO_HIT = 'F'\na => b\n[ ] => [ ]"), "ca ca")[0] == "b b"


@pytest.mark.skipif(not shutil.which("sctk"), reason="sctk is not installed")
@pytest.mark.parametrize("seed", range(4))
def test_rules_are_applied_as_by_nists_filter(glm, tmp_path, seed):
    rng = random.Random(seed)

    def word(longest):
        return "".join(rng.choices("abc", k=rng.randint(1, longest)))

    contexts = [("", ""), (" ", " "), (" ", ""), ("a", "b")]
    olds = [rng.choice([word(3), word(3), f"{word(2)} {word(2)}"]) for _ in range(12)]
    rules = [(old, word(3), *rng.choice(contexts)) for old in olds]
    header = "* format = 'NIST1'\n* copy_no_hit = 'T'\n* case_sensitive = 'T'\n"
    normalization = glm(
        header + "\n".join("[{}] => [{}] / [{}] __ [{}]".format(*rule) for rule in rules)
    )
    lines = [" ".join(word(4) for _ in range(8)) for _ in range(40)]
    printed = subprocess.check_output(
        ["sctk", "rfilter1", tmp_path / "rules.glm"],
        input="".join(f" {line} \n" for line in lines),
        text=True,
    )
    expected = [line.strip() for line in printed.splitlines()]
    assert normalization(Texts(lines, lines)).references == expected != lines


def test_mistakes_are_named(glm):
    with pytest.raises(UserError, match=r"rules\.glm:3: expected 'A => B'"):
        glm("a => b\nc -> d")
    with pytest.raises(UserError, match="no rules"):
        glm("")
    with pytest.raises(UserError, match="neither a GLM file nor one of none, hamza"):
        load_normalization("hamzah")


def test_more_alternations_than_can_be_combined_are_still_settled():
    def cost(reference, hypothesis):
        return sum(map(str.__ne__, reference.split(), hypothesis.split()))

    said = "a b b " * 10
    assert settle("{ a / b } " * 30, said, cost)[0].split() == said.split()
