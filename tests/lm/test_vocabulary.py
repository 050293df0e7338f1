import pytest

from nutq.lm.prepare.folder import prepare_text
from nutq.lm.vocabulary import choose_vocabulary, read_vocabulary
from nutq.settings.text import TextSettings
from nutq.settings.vocabulary import VocabularySettings


@pytest.fixture
def text_dir(make_data, tmp_path):
    def make(dev, share=0.0):
        data = make_data(train={"a": ["قَمَرٌ شَمْسٌ نَجْمٌ"]}, held_out={"a": ["سَحَابٌ"]}, dev={"a": dev})
        (tmp_path / "sport.txt").write_text("كرة هدف ملعب\n" * 50 + "حكم\nمدرب\n", encoding="utf-8")
        settings = TextSettings(held_out_share=share)
        prepare_text(data, [tmp_path / "sport.txt"], tmp_path / "text", settings)
        return tmp_path / "text"

    return make


@pytest.mark.parametrize(
    ("dev", "expected"), [("قمر", {"قمر", "شمس", "نجم"}), ("هدف", {"كرة", "هدف", "ملعب"})]
)
def test_dev_chooses_between_sources_whatever_their_size(dev, expected, text_dir):
    assert set(choose_vocabulary(text_dir([dev]), VocabularySettings(size=3))) == expected


def test_all_of_a_text_is_known_but_nothing_of_dev_or_held_out_speech(text_dir):
    folder = text_dir(["قمر كوكب"], share=0.5)
    held_out = (folder / "sport.held_out.txt").read_text(encoding="utf-8").strip()
    words = choose_vocabulary(folder, VocabularySettings())
    assert set(words) == {"قمر", "شمس", "نجم", "كرة", "هدف", "ملعب", "حكم", "مدرب"}
    assert words[-1] == held_out


def test_a_users_word_list(tmp_path):
    (tmp_path / "words.txt").write_bytes("\ufeffقَمَرٌ 12\r\n\r\n<unk>\r\nقمر\r\nشمس\r\n".encode())
    assert read_vocabulary(tmp_path) == ["قمر", "شمس"]
