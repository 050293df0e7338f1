import random
import re

import pytest

from nutq.lm.prepare.numbers import cardinal
from nutq.lm.prepare.sentences import plain_characters
from nutq.lm.prepare.spoken import speak
from nutq.text import normalize

CASES = """
0 | صفر
11 | أحد عشر
21 | واحد وعشرين
200 | مئتين
1001 | ألف وواحد
2000 | ألفين
3000 | ثلاثة آلاف
11000 | أحد عشر ألف
200000 | مئتي ألف
1,250,000 | مليون ومئتين وخمسين ألف
5.000.000 | خمسة ملايين
25.000 | خمسة وعشرين ألف
1,200.5 | ألف ومئتين فاصلة خمسة
3.5 | ثلاثة فاصلة خمسة
٣٫٥ | ثلاثة فاصلة خمسة
3,5 | ثلاثة فاصلة خمسة
20ر3 | عشرين فاصلة ثلاثة
20r3 | عشرين فاصلة ثلاثة
0.05 | صفر فاصلة صفر خمسة
0551 | صفر خمسة خمسة واحد
3 أيام | ثلاثة أيام
3 سنوات | ثلاث سنوات
3 ريالات | ثلاثة ريالات
12 ساعة | اثنتي عشرة ساعة
21 دولة | إحدى وعشرين دولة
15% | خمسة عشر في المئة
٪١٥ | خمسة عشر في المئة
$20 | عشرين دولار
20 ر.س | عشرين ريال سعودي
5 كم | خمسة كيلومترات
15km | خمسة عشر كيلومتر
4 م2 | أربعة أمتار مربعة
5° | خمس درجات
200 ريال | مئتي ريال
$2000 | ألفي دولار
200 ألف | مئتي ألف
عام 2000 قال | عام ألفين قال
$3.5 مليار | ثلاثة فاصلة خمسة مليار دولار
50 SAR | خمسين ريال سعودي
3 مشروعات و4 اختبارات | ثلاثة مشروعات وأربعة اختبارات
4 غرف و3 إصابات | أربع غرف وثلاث إصابات
28 سنة | ثمان وعشرين سنة
+966501234567 | تسعة ستة ستة خمسة صفر واحد اثنين ثلاثة أربعة خمسة ستة سبعة
70 kg | سبعين كيلوغرام
100 م2 | مئة متر مربع
100m² | مئة متر مربع
80 كم/س | ثمانين كيلومتر في الساعة
40°C | أربعين درجة مئوية
كم ولدا | كم ولدا
5 من | خمسة من
2015م | ألفين وخمسة عشر ميلادية
1436هـ | ألف وأربعمئة وستة وثلاثين هجرية
300 ق.م | ثلاثمئة قبل الميلاد
05/08/2015 | الخامس من أغسطس ألفين وخمسة عشر
2015-03-21 | الحادي والعشرين من مارس ألفين وخمسة عشر
1/9/1436هـ | الأول من رمضان ألف وأربعمئة وستة وثلاثين هجرية
3/45/2015 | ثلاثة خمسة وأربعين ألفين وخمسة عشر
عام 750 م | عام سبعمئة وخمسين ميلادية
سباق 1500م | سباق ألف وخمسمئة متر
2014،2015 | ألفين وأربعة عشر ألفين وخمسة عشر
الساعة 8 م | الساعة الثامنة مساء
الساعة 10.30 ص | الساعة العاشرة والنصف صباحا
على مدار الساعة 7 أيام | على مدار الساعة سبعة أيام
الذكرى الـ85 | الذكرى الخامسة والثمانين
خلال الـ15 دقيقة | خلال الخمس عشرة دقيقة
أ. د. هاني | الأستاذ الدكتور هاني
بين الـ36 شركة | بين الست والثلاثين شركة
أ.ف.ب | أ ف ب
د. ب. أ. قالت | د ب أ قالت
فيتامين د. وهو | فيتامين د وهو
10:30 ص | العاشرة والنصف صباحا
13:05 | الواحدة وخمس دقائق
و25 | وخمسة وعشرين
وَبِـ7 | وبسبعة
القرن الـ21 | القرن الحادي والعشرين
الدورة الـ13 | الدورة الثالثة عشرة
للـ20 | للعشرين
قال 5 | قال خمسة
د. أحمد ود. علي | الدكتور أحمد والدكتور علي
أ.د. سعيد | الأستاذ الدكتور سعيد
النبي (ص) إلخ | النبي صلى الله عليه وسلم إلى آخره
الخبر | الخبر
A. F. B. | A F B
قناة BBC وNATO | قناة B B C و NATO
MP3 | M P ثلاثة
https://www.moe.gov.sa/news | W W W دوت moe دوت gov دوت S A سلاش news
ali@mail.com | ali آت mail دوت com
نَعَمْ، و هٰذَا كِتَاباً! | نَعَمْ و هٰذَا كِتَابًا
"""


@pytest.mark.parametrize("case", CASES.strip().splitlines())
def test_rules(case):
    written, said = case.split(" | ")
    assert speak(plain_characters(written)) == said


def value_of(said):
    """Number words read back, with no help from the rules that made them."""
    stems = {"صفر": 0, "واحد": 1, "أحد": 1, "إحد": 1, "اثن": 2, "ثلاث": 3, "أربع": 4, "خمس": 5}
    stems |= {"ست": 6, "سبع": 7, "ثمان": 8, "تسع": 9, "عشرين": 2, "عشر": 10, "مئتي": 2, "مئة": 1}
    scales = {"ألف": 10**3, "آلاف": 10**3, "مليون": 10**6, "ملايين": 10**6, "مليار": 10**9}
    total = group = 0
    for word in said.split():
        joined = word.startswith("و") and not word.startswith("واحد")
        word = word[joined:]
        if scale := next((stem for stem in scales if word.startswith(stem)), None):
            total += (group or 1 + (word == scale + "ين")) * scales[scale]
            group = 0
            continue
        unit = next(value for stem, value in stems.items() if word.startswith(stem))
        is_ten = word.endswith("ين") and not word.startswith("اثن")
        group += unit * (100 if "مئ" in word else 10 if is_ten else 1)
    return total + group


def test_numbers_read_back():
    generator = random.Random(0)
    large = (generator.randrange(10 ** generator.randint(4, 12)) for _ in range(2000))
    for number in (*range(2200), *large):
        assert value_of(cardinal(number, feminine=generator.random() < 0.5)) == number


def test_any_text_comes_out_normalized_and_without_digits():
    generator = random.Random(0)
    pieces = [*"0123456789٣.,:/%$-@ ()مهصربوAb²", "ال", "كم", "www.", "سَنَةٍ", "00", "\u0654"]
    for _ in range(3000):
        said = speak(plain_characters("".join(generator.choices(pieces, k=12))))
        assert said == normalize(said)
        assert not re.search(r"\d", said)
