"""What the shape of a bare noun tells: its article, its gender, and how it is counted."""

# Right-to-left words are easier to read in one string than in a list.
# ruff: noqa: SIM905

import re

_ARTICLE = re.compile("[وف]?(?:[بك]?ال|لل)")
_FEMININE_PLURALS = frozenset(
    "دقائق ثوان ليال سنين نقاط دول مدن قرى مناطق نساء أسر مدارس غرف شقق جوائز مراحل صور ألعاب "
    "دوائر لجان وظائف مواد نسخ قطع سفن جثث حقائب دعاوى".split()
)
_MASCULINE_PLURAL = re.compile(
    "(?:ريال|دولار|جنيه|مليار|ليون|متر|لتر|غرام|جرام|سنت|طار|ملف|مستشفي|مستوي|قرار|مؤتمر|لقاء"
    "|مشروع|موضوع|مجال|قطاع|طلب|مسار|منتخب|محل|جوال|إجراء|إعلان"
    "|^ا(?!ست).{2,3}ا.|^ت..ي.)ات$"  # and verbal nouns, as اجتماعات and تغييرات
)
_MEASURES = frozenset(
    "ألف مليون مليار ريال دولار دينار درهم جنيه يورو متر كيلومتر كيلو طن لتر برميل شخص يوم".split()
)
_PLURALS = {
    "متر": "أمتار",
    "متر مربع": "أمتار مربعة",
    "متر مكعب": "أمتار مكعبة",
    "كيلومتر مربع": "كيلومترات مربعة",
}
_SOUND_PLURAL = re.compile(r"^(\w+متر|\w*غرام|مليلتر|دولار|جنيه|درج)ة?\b")


def has_article(noun: str) -> bool:
    return bool(_ARTICLE.match(noun))


def is_counted_feminine(number: str, noun: str) -> bool:
    """Three to ten count a plural, and larger numbers a singular; each shows its gender."""
    if noun.startswith("ال") or len(number) > 3:
        return False
    if _takes_plural(number):
        sound = noun.endswith("ات") and not _MASCULINE_PLURAL.search(noun)
        return sound or noun in _FEMININE_PLURALS
    return noun.endswith("ة")


def is_counted(number: str, noun: str) -> bool:
    """Only where that is sure: any other word may as well start a new phrase."""
    return noun.removesuffix("ا") in _MEASURES or is_counted_feminine(number, noun)


def unit_after(number: str, unit: str) -> str:
    """A unit's name, in the plural where the number asks for it."""
    if not _takes_plural(number):
        return unit
    return _PLURALS.get(unit) or _SOUND_PLURAL.sub(r"\1ات", unit)


def _takes_plural(number: str) -> bool:
    return number.isdigit() and 3 <= int(number[-2:]) <= 10
