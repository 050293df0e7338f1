"""What is written one way and said another: addresses, acronyms, abbreviations, numbers, units."""

import re

from nutq.lm.prepare.numbers import clock_time, ordinal, read_number
from nutq.text import LETTERS, normalize, strip_marks
from nutq.text.script import DAGGER, MARK_SIGNS

ARABIC = LETTERS + MARK_SIGNS + DAGGER
_START = f"(?<![{ARABIC}])"
_END = f"(?![{ARABIC}A-Za-z])"

_ABBREVIATIONS = {
    "أ.د.": "الأستاذ الدكتور",
    "د.": "الدكتور",
    "أ.": "الأستاذ",
    "م.": "المهندس",
    "ص.ب": "صندوق بريد",
    "ق.م": "قبل الميلاد",
    "ر.س": "ريال سعودي",
    "د.إ": "درهم إماراتي",
    "د.ك": "دينار كويتي",
    "ج.م": "جنيه مصري",
    "ا.ه": "انتهى",
    "(ص)": "صلى الله عليه وسلم",
    "إلخ": "إلى آخره",
    "الخ": "إلى آخره",
}
# The ways to write each, which count only after a number.
_UNITS = {
    "في المئة": "% ٪",
    "في الألف": "‰",
    "كيلومتر": "كم كلم km",
    "كيلومتر مربع": "كم2 كم² كلم2 كلم² km2 km²",
    "كيلومتر في الساعة": "كم/س كم/ساعة كلم/س كلم/ساعة km/h",
    "متر": "م m",
    "متر مربع": "م2 م² m2 m²",
    "متر مكعب": "م3 م³ m3 m³",
    "سنتيمتر": "سم cm",
    "مليمتر": "مم ملم mm",
    "كيلوغرام": "كغ كغم كلغ كجم kg",
    "غرام": "غ غم جم g",
    "مليغرام": "ملغ ملغم ملجم mg",
    "مليلتر": "مل ml",
    "كيلوواط": "kW",
    "ميغاواط": "MW",
    "ميغابايت": "MB",
    "غيغابايت": "GB",
    "غيغاهرتز": "GHz",
    "درجة": "°",
    "درجة مئوية": "°م °C ℃",
    "دولار": "$",
    "يورو": "€",
    "جنيه": "£",
    "هجرية": "ه",
}
_UNIT_NAMES = {sign: name for name, signs in _UNITS.items() for sign in signs.split()}
_DAY_HALVES = {"ص": "صباحا", "م": "مساء", None: ""}
_ADDRESS_SIGNS = {".": "دوت", "/": "سلاش", "@": "آت", "-": "داش"}
_MASCULINE_PLURALS = re.compile(
    "(?:ريال|دولار|جنيه|مليار|متر|لتر|غرام|جرام|سنت|طار|ملف|مستشفي|قرار|اجتماع|مؤتمر|لقاء)ات$"
)


def _any_of(spellings: dict[str, str]) -> str:
    return "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))


_NOT_PLAIN = re.compile(f"[^{ARABIC} ،,:]|لخ")
_BARE = re.compile(f"[{LETTERS} ]*")
_LATIN = re.compile("[A-Za-z]")
_DIGIT = re.compile("[0-9]")
_PUNCTUATION = re.compile(r"""[،,.:;؛؟?!(){}\[\]«»"“”-]""")
_ADDRESS = re.compile(
    r"(?<![\w.+-])(?:https?://|(?=www\.|[\w.+-]+@|[\w.-]+\.(?:com|net|org|gov|edu|info)\b))"
    r"(\w[\w.+@/?=&%#~-]*)",
    re.ASCII | re.IGNORECASE,
)
_CAPITALS = re.compile(r"(?<![A-Za-z])[A-Z]{2,6}(?![A-Za-z])")
_SAYABLE = re.compile("(?=.{4})[^AEIOU]{0,2}(?:[AEIOU]{1,2}[^AEIOU]{1,2})+[AEIOU]?")
_ABBREVIATION = re.compile(
    rf"(?<![{ARABIC}\d.])(?<!\d )(و?)({_any_of(_ABBREVIATIONS)})(?:(?<=[.)])|{_END})"
)
_AFTER_NUMBER = re.compile(r"(?<=\d) ?(ق\.م|ر\.س|د\.إ|د\.ك|ج\.م)" + _END)
_MISTYPED_COMMA = re.compile(r"[رr،](?<=\d.)(?=\d)")
_SIGN_FIRST = re.compile(r"([%٪$€£])(?<![\d.,].)(?<!\d .) ?(\d+(?:[.,]\d+)*)")
_DATE = re.compile(r"(?<![\d.,])(\d{1,4})([/.-])(\d\d?)\2(\d{1,4})(?!\d)")
_MARKED = f"[{MARK_SIGNS}]*"
_CLITIC = (
    f"(?:{_START}(?P<clitic>(?:[وف]{_MARKED})?"
    f"(?:(?:ب{_MARKED})?ال|ل{_MARKED}ل|[بلك])?{_MARKED})[ (]?)?"
)
_TIME = r"(?P<hour>[01]?\d|2[0-4]):(?P<minute>[0-5]\d)(?!\d)" + f"(?: ?(?P<half>[صم]){_END})?"
_QUANTITY = (
    r"(?P<number>\d+(?:[.,]\d+)*)" + rf"(?: ?(?P<unit>{_any_of(_UNIT_NAMES)})(?!\d){_END})?"
    rf"(?=\)? ?(?P<noun>[{ARABIC}]*))"
)
_NUMBER = re.compile(f"{_CLITIC}(?:{_TIME}|{_QUANTITY})", re.ASCII)


def speak(sentence: str) -> str:
    """The normalized words of a sentence of plain characters. Written marks are kept, and the
    words made here have none."""
    if _NOT_PLAIN.search(sentence):
        has_latin = _LATIN.search(sentence)
        if has_latin:
            sentence = _ADDRESS.sub(_say_address, sentence)
        if "." in sentence or "لخ" in sentence or "(ص" in sentence:
            sentence = _ABBREVIATION.sub(lambda m: f" {m[1]}{_ABBREVIATIONS[m[2]]} ", sentence)
        if _DIGIT.search(sentence):
            sentence = _say_numbers(sentence)
        if has_latin:
            sentence = _CAPITALS.sub(lambda match: _say_acronym(match[0]), sentence)
    # Words without their punctuation are far likelier to be in normalize's cache.
    sentence = _PUNCTUATION.sub(" ", sentence)
    return " ".join(sentence.split()) if _BARE.fullmatch(sentence) else normalize(sentence)


def _say_acronym(capitals: str) -> str:
    """BBC is spelt out, but NATO is a word."""
    return capitals if _SAYABLE.fullmatch(capitals) else " ".join(capitals)


def _say_address(match: re.Match[str]) -> str:
    words = []
    for part in re.findall(r"[a-z]+|\d|[./@-]", match[1].lower().rstrip("./-")):
        spelt = part.isalpha() and (len(part) < 3 or not re.search("[aeiouy]", part))
        words.append(" ".join(part.upper()) if spelt else _ADDRESS_SIGNS.get(part, part))
    return f" {' '.join(words)} "


def _say_numbers(sentence: str) -> str:
    sentence = _AFTER_NUMBER.sub(lambda match: f" {_ABBREVIATIONS[match[1]]} ", sentence)
    sentence = _MISTYPED_COMMA.sub(",", sentence)
    sentence = _SIGN_FIRST.sub(r"\2\1 ", sentence)
    sentence = _DATE.sub(lambda m: "/".join(str(int(m[part])) for part in (1, 3, 4)), sentence)
    return _NUMBER.sub(_say_number, sentence)


def _say_number(match: re.Match[str]) -> str:
    clitic, number, unit = strip_marks(match["clitic"] or ""), match["number"], match["unit"]
    definite = clitic.endswith(("ال", "لل"))
    if match["hour"]:
        said = (
            f"{clock_time(int(match['hour']), int(match['minute']))} {_DAY_HALVES[match['half']]}"
        )
    elif definite and re.fullmatch(r"[1-9]\d?", number) and not unit:
        before = strip_marks(match.string[max(match.start() - 4, 0) : match.start()]).rstrip()
        said = ordinal(int(number), feminine=before.endswith("ة"))
    else:
        is_year = unit == "م" and re.fullmatch(r"1\d{3}|20\d\d", number)
        name = "ميلادية" if is_year else _UNIT_NAMES.get(unit, "")
        feminine = not unit and _is_counted_feminine(number, strip_marks(match["noun"]))
        said = f"{'ال' * definite}{read_number(number, feminine)} {name}"
    clitic = clitic.removesuffix("ال").replace("لل", "ل")
    if clitic.endswith("ل") and (definite or match["hour"]):
        said = said.removeprefix("ا")
    return f" {clitic}{said} "


def _is_counted_feminine(number: str, noun: str) -> bool:
    """Three to ten count a plural, and larger numbers a singular; each shows its gender."""
    if noun.startswith("ال") or len(number) > 3:
        return False
    if number.isdigit() and 3 <= int(number) % 100 <= 10:
        broken = noun in ("دقائق", "نقاط", "دول", "مدن", "نساء", "ثوان", "مدارس", "جوائز")
        return broken or (noun.endswith("ات") and not _MASCULINE_PLURALS.search(noun))
    return noun.endswith("ة")
