"""What a catalogue's dates and names come to."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import groupby, pairwise

ABOUT = 5  # years to each side of a date that is given as approximate
OTHER_ERA = 30  # years: a year in brackets that lies further from the printed one converts it

_YEAR = r"(?<!\d)(?:1\d|20|[5-9])\d\d(?!\d)"
_ABOUT = re.compile(r"\b(ca?|circa|approx\w*|about|around|vers|um|env\w*|hacia)(\b|(?=\d))")
_BEFORE = re.compile(r"\b(not after|before|avant|vor|ante|bis|non post|nicht nach|pas après)\b")
_AFTER = re.compile(r"\b(not before|after|après|nach|post|non ante|nicht vor|pas avant)\b")
_ORDINAL = r"(?<!\d)(\d\d?)\s*(?:th|st|nd|rd|e|ème|\.)?\s*"
_CENTURY = re.compile(rf"{_ORDINAL}(?:cent|c\b|siècle|s\b|jh|jahrh)")
_NOBODY = re.compile(
    r"s\.? ?n\.?|sine nomine|unknown|anon\w*\.?|n\.? ?p\.?|(printer|publisher) not identified|-*"
)
_UNDATED = re.compile(r"[sno][dajf]|sineanno|sansdate|ohnejahr|nodate|undated|unknown|.*notidentified|")
_NUMERALS = {"m": 1000, "d": 500, "c": 100, "l": 50, "x": 10, "v": 5, "i": 1, "j": 1}
_ROMAN_CENTURY = re.compile(r"\b[xvi]+(?=\s*(?:e|ème|th|\.)?\s*(?:siècle|s\b|cent|jh|jahrh))")
_COUNT = re.compile(
    r"\d+\s*(?:cop(?:y|ies)|exempl\w*|pp?(?=\.|\s*$)|pages|leaves|feuillets|blätter|seiten|[cm]m)\b"
    r"|\b(?:pp?|no|nr)\.\s*\d{1,3}\b(?:-\d+)?"
)
_CONVERTED = re.compile(rf"({_YEAR})[^\d\[\]/-]*(\[\D*({_YEAR})[^\]]*\])")
_DAYS_BEFORE = {"kal": 19, "cal": 19, "id": 8, "non": 6}  # at most, in the Roman calendar


@dataclass(frozen=True, slots=True)
class Years:
    """The years in which a book may have been printed. An open end is None."""

    earliest: int | None
    latest: int | None
    inferred: bool = False  # by the cataloguer: in brackets, queried or approximate

    def gap_to(self, other: "Years") -> int:
        """Return the fewest years that can lie between the two: 0 if they may be the same."""
        ends = ((self.latest, other.earliest), (other.latest, self.earliest))
        return max([0, *(later - earlier for earlier, later in ends if earlier and later)])


@dataclass(frozen=True, slots=True)
class Name:
    text: str  # without the brackets; empty if the catalogue names nobody
    inferred: bool = False  # the book does not say so itself


def read_years(date: str) -> Years | None:
    """Return the years that `1532`, `[1532?]`, `[ca. 1560]`, `1530-35` or the like allows, if any."""
    text = re.sub("[\u2010-\u2015]", "-", unicodedata.normalize("NFKC", date).casefold())
    inferred = any(mark in text for mark in "[?")
    text = _CONVERTED.sub(_in_our_era, _COUNT.sub(" ", text))
    text = _ROMAN_CENTURY.sub(lambda century: str(_roman(century[0])), text)
    text = re.sub(r"(?<!\d)(1\d{3})(0[1-9]|1[0-2])([0-2]\d|3[01])(?!\d)", r"\1-\2-\3", text)
    text = re.sub(r"[\[\]?]", "", re.split(r"i\.\s?e\.|\brecte\b|=", text)[-1])
    text = re.sub(r"(?<!\d)(1\d)(\d0)'?s?\s*[-/]\s*(\d0'?s)\b", r"\1\2s-\1\3", text)  # 1550-60s
    if span := _century_or_decade(text):
        return Years(*span, inferred=True)
    years = _years_in(text)
    if not years:
        return None
    first, last = min(years), max(years)
    bounds = [*_BEFORE.finditer(text), *_AFTER.finditer(text)]
    if len(years) == 1 and bounds:
        is_before = min(bounds, key=lambda found: found.start()).re is _BEFORE  # `not before` begins first
        return Years(None, last, True) if is_before else Years(first, None, True)
    if _ABOUT.search(text):
        return Years(first - ABOUT, last + ABOUT, True)
    return Years(first, last, inferred)


def is_unread_date(date: str) -> bool:
    """Tell whether a date says something, but gives no year. `s.d.` says that there is none."""
    word = re.sub(r"[\W_]", "", date.casefold())
    return not _UNDATED.fullmatch(word) and read_years(date) is None


def read_name(printer: str) -> Name:
    """Return a name without the brackets or query that mark it as the cataloguer's inference.

    `J[ean] Michel` only spells out what the book prints, and is no inference.
    """
    text = " ".join(re.sub("[\u2018\u2019\u02bc]", "'", unicodedata.normalize("NFC", printer)).split())
    bare = " ".join(re.sub(r"[\[\]?]|\(\?\)", "", text).split()).strip(" ,;:")
    if _NOBODY.fullmatch(bare.casefold()):
        return Name("")
    bare = re.sub(r"(?<=\w\w)\s*\.$", "", bare)  # MARC ends a field so. An initial keeps its stop
    return Name(bare, inferred="?" in text or re.search(r"(?<!\w)\[[^\]]*\]?(?!\w)\W*$", text) is not None)


def _in_our_era(found: re.Match[str]) -> str:
    return found[2] if abs(int(found[1]) - int(found[3])) > OTHER_ERA else found[0]


def _century_or_decade(text: str) -> tuple[int, int] | None:
    if re.search(rf"{_YEAR}(?!'?s\b)", text) and not re.fullmatch(r"\D*\d{3}[-.xu]\D*", text):
        return None
    spans = []
    # `1500s` may be a decade or a century, and the century holds both.
    for figures in re.findall(r"(?<!\d)(1\d)(?:00'?s\b|[-.xu]{2})", text):
        spans.append((int(figures) * 100, int(figures) * 100 + 99))
    for figures in re.findall(r"(?<!\d)(1\d\d)(?:0'?s\b|[-.xu])", text):
        spans.append((int(figures) * 10, int(figures) * 10 + 9))
    if not spans and (named := [int(digits) for digits in _CENTURY.findall(text)]):
        # In `15th-16th century` the first is one too. In `2nd half of the 16th century` it is not.
        before = [century for century in map(int, re.findall(_ORDINAL, text)) if century + 1 in named]
        spans = [(century * 100 - 99, century * 100) for century in named + before]
    if not spans:
        return None
    return min(first for first, _ in spans), max(last for _, last in spans)


def _years_in(text: str) -> list[int]:
    years = [int(year) for year in re.findall(_YEAR, text)]
    # In 1530-35 the last figures are a year's. In 1530-05-12, and in 1530-05, they are not.
    if len(years) == 1 and (
        short := re.search(rf"({_YEAR})\s*(?:[-/]|or|ou|oder)\s*(\d\d?)(?![-/\d])", text)
    ):
        last = int(short[1][: -len(short[2])] + short[2])
        years.append(years[0] + 1 if short[1].endswith("99") and short[2] == "00" else max(years[0], last))
    return years or _roman_years(text)


def _roman_years(text: str) -> list[int]:
    """Printers part a year with stops, as in M.D.XXX.II, and it ends where the parts stop falling."""
    text = re.sub("i[ↄɔ]", "d", re.sub("ci[ↄɔ]", "m", text))
    if not (start := re.search(r"\bm[. ]*[dc][mdclxvij]*\b", text)):
        return []
    words = re.findall(r"\w+", text[start.start() :])
    parts = words[:1]
    for word in words[1:]:
        if word.strip("mdclxvij") or _roman(word) > min(map(_NUMERALS.__getitem__, parts[-1])):
            days = next((days for name, days in _DAYS_BEFORE.items() if word.startswith(name)), 0)
            if 1 < _roman(parts[-1]) <= days:  # it may end the year, or count the days before the Ides
                return []
            break
        parts.append(word)
    return [year] if re.fullmatch(_YEAR, str(year := sum(map(_roman, parts)))) else []


def _roman(numeral: str) -> int:
    """A whole run of letters is subtracted from a greater one: XXC is 80."""
    runs = [(value, len(list(run))) for value, run in groupby(map(_NUMERALS.__getitem__, numeral))]
    return sum(
        count * (-value if value < following else value)
        for (value, count), (following, _) in pairwise([*runs, (0, 0)])
    )
