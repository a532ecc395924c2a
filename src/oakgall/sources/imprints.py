"""What a catalogue's dates and names come to."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import pairwise

ABOUT = 5  # years to each side of a date that is given as approximate

_YEAR = r"(?<!\d)(?:1\d|20|[5-9])\d\d(?!\d)"
_ABOUT = re.compile(r"\b(ca?|circa|approx\w*|about|around|vers|um|env\w*|hacia)(\b|(?=\d))")
_BEFORE = re.compile(r"\b(not after|before|avant|vor|ante|bis|non post|nicht nach|pas après)\b")
_AFTER = re.compile(r"\b(not before|after|après|nach|post|non ante|nicht vor|pas avant)\b")
_ORDINAL = r"(?<!\d)(\d\d?)\s*(?:th|st|nd|rd|e|ème|\.)?\s*"
_CENTURY = re.compile(rf"{_ORDINAL}(?:cent|c\b|siècle|s\b|jh|jahrh)")
_NOBODY = re.compile(
    r"s\.? ?n\.?|sine nomine|unknown|anon\w*\.?|n\.? ?p\.?|(printer|publisher) not identified|-*"
)
_NUMERALS = {"m": 1000, "d": 500, "c": 100, "l": 50, "x": 10, "v": 5, "i": 1, "j": 1}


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
    text = re.sub(r"[\[\]?]", "", re.split(r"i\.\s?e\.|\brecte\b|=", text)[-1])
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


def read_name(printer: str) -> Name:
    """Return a name without the brackets or query that mark it as the cataloguer's inference.

    `J[ean] Michel` only spells out what the book prints, and is no inference.
    """
    text = " ".join(unicodedata.normalize("NFC", printer).split())
    bare = " ".join(re.sub(r"[\[\]?]|\(\?\)", "", text).split()).strip(" ,;:")
    if _NOBODY.fullmatch(bare.casefold()):
        return Name("")
    return Name(bare, inferred="?" in text or re.search(r"(?<!\w)\[[^\]]*\]?(?!\w)\W*$", text) is not None)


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
    if len(years) == 1 and (short := re.search(rf"({_YEAR})\s*[-/]\s*(\d\d?)(?![-/\d])", text)):
        last = int(short[1][: -len(short[2])] + short[2])
        years.append(years[0] + 1 if short[1].endswith("99") and short[2] == "00" else max(years[0], last))
    if not years and (roman := re.search(r"\bm[. ]*[dc][mdclxvij. ]*(?![a-z])", text)):
        years.append(_roman(roman[0]))
    return years


def _roman(numeral: str) -> int:
    values = [_NUMERALS[letter] for letter in numeral if letter in _NUMERALS]
    return sum(-value if value < following else value for value, following in pairwise([*values, 0]))
