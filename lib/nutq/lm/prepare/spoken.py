"""What is written one way and said another: addresses, acronyms, abbreviations, numbers, units."""

import re

from nutq.lm.prepare.dates import clock_time, day_and_month
from nutq.lm.prepare.nouns import has_article, is_counted, is_counted_feminine, unit_after
from nutq.lm.prepare.numbers import digit_by_digit, in_construct, ordinal, read_number, with_article
from nutq.text import LETTERS, normalize, strip_marks
from nutq.text.script import DAGGER, MARK_SIGNS

ARABIC = LETTERS + MARK_SIGNS + DAGGER
_START = f"(?<![{ARABIC}])"
_END = f"(?![{ARABIC}A-Za-z])"

_ABBREVIATIONS = {
    "أ.د.": "الأستاذ الدكتور",
    "أ. د.": "الأستاذ الدكتور",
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
    "دولار": "$ USD",
    "ريال سعودي": "SAR",
    "يورو": "€ EUR",
    "جنيه": "£",
    "هجرية": "ه",
}
_UNIT_NAMES = {sign: name for name, signs in _UNITS.items() for sign in signs.split()}
_ERAS = {"ه": "هجرية", "م": "ميلادية"}
_DAY_HALVES = {"ص": "صباحا", "م": "مساء", None: ""}
_ADDRESS_SIGNS = {".": "دوت", "/": "سلاش", "@": "آت", "-": "داش"}
_LONGEST_WORD = 24  # characters, with marks
_BEFORE_YEAR = re.compile("(?:عام|سنة)$")
_BEFORE_LENGTH = re.compile("(?:سباق|مسافة|ارتفاع|طول|عرض|عمق)(?:ه|ها)?$")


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
    rf"(?<![{ARABIC}\d.])(?<!\d )(?<!{_START}[{LETTERS}]\. )(?<!فيتامين )"
    rf"(و?)({_any_of(_ABBREVIATIONS)})(?:(?<=[.)])|{_END})"
    rf"(?!(?<=\.) ?[{LETTERS}]{_END})"  # أ.ف.ب has no title in it
)
_AFTER_NUMBER = re.compile(r"(?<=\d) ?(ق\.م|ر\.س|د\.إ|د\.ك|ج\.م)" + _END)
_MISTYPED_COMMA = re.compile(r"[رr،](?<=\d.)(?=\d)(?!(?<=\d{4}،)\d{4})")
_SIGN_FIRST = re.compile(
    r"([%٪$€£])(?<![\d.,].)(?<!\d .) ?(\d+(?:[.,]\d+)*)"
    f"( (?:ألف|آلاف|مليون|ملايين|مليار|مليارات|تريليون){_END})?"
)
_TELEPHONE = re.compile(r"\+(?<!\d.)(\d{9,15})")
_DATE = re.compile(r"(\d(?<![\d.,].)\d{0,3})([/.-])(\d\d?)\2(\d{1,4})(?!\d)")
_HOUR = re.compile(r"الساعة (?<!مدار الساعة )(2[0-4]|[01]?\d)(?:[.,]([0-5]\d))?(?![.,:]?\d)")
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
    sentence = _SIGN_FIRST.sub(_put_sign_last, sentence)
    sentence = _TELEPHONE.sub(lambda match: f" {digit_by_digit(match[1])} ", sentence)
    sentence = _DATE.sub(_say_date, sentence)
    sentence = _HOUR.sub(lambda match: f"الساعة {match[1]}:{match[2] or '00'}", sentence)
    return _NUMBER.sub(_say_number, sentence)


def _put_sign_last(match: re.Match[str]) -> str:
    sign, number, scale = match.groups()
    return f"{number}{scale} {_UNIT_NAMES[sign]}" if scale else f"{number}{sign} "


def _say_date(match: re.Match[str]) -> str:
    """The year stays in digits, to be read with the sign of its era."""
    first, month, last = (int(match[part]) for part in (1, 3, 4))
    day, year = sorted((first, last))
    said = day_and_month(day, month, year)
    return f" {said} {year}" if said else f"{first}/{month}/{last}"


def _say_number(match: re.Match[str]) -> str:
    clitic = strip_marks(match["clitic"] or "")
    definite = clitic.endswith(("ال", "لل"))
    if match["hour"]:
        said = (
            f"{clock_time(int(match['hour']), int(match['minute']))} {_DAY_HALVES[match['half']]}"
        )
    else:
        before = match.string[max(match.start() - _LONGEST_WORD, 0) : match.start()]
        words = strip_marks(before).split() or [""]
        said = _say_quantity(
            words[-1], definite, match["number"], match["unit"], strip_marks(match["noun"])
        )
    clitic = clitic.removesuffix("ال").replace("لل", "ل")
    if clitic.endswith("ل") and said.startswith("ال"):
        said = said.removeprefix("ا")
    return f" {clitic}{said} "


def _say_quantity(before: str, definite: bool, number: str, unit: str | None, noun: str) -> str:
    """A number and its unit, between the bare words `before` and `noun`."""
    is_rank = definite and (has_article(before) or not is_counted(number, noun))
    if is_rank and not unit and re.fullmatch(r"[1-9]\d?", number):
        return ordinal(int(number), feminine=before.endswith(("ة", "ذكرى")))
    if unit == "ه" or (unit == "م" and _is_year(before, number)):
        return f"{'ال' * definite}{read_number(number)} {_ERAS[unit]}"
    name = unit_after(number, _UNIT_NAMES[unit]) if unit else ""
    noun = name.partition(" ")[0] or noun
    said = read_number(number, is_counted_feminine(number, noun))
    if definite:
        return f"{with_article(said)} {name}"
    return f"{in_construct(said) if is_counted(number, noun) else said} {name}"


def _is_year(before: str, number: str) -> bool:
    """Whether the م after this number is the era rather than metres."""
    if _BEFORE_YEAR.search(before):
        return number.isdigit()
    return bool(re.fullmatch(r"1\d{3}|20\d\d", number)) and not _BEFORE_LENGTH.search(before)
