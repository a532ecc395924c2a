"""Dates and names as cataloguers write them."""

import re
import unicodedata

from oakgall.records.imprints import Name, Years

ABOUT = 5  # years to each side of a date that is given as approximate

_YEAR = r"(?<!\d)(?:1\d|20|[5-9])\d\d(?!\d)"
_ABOUT = re.compile(r"\b(ca?|circa|approx\w*|about|around|vers|um|env\w*|hacia)(\b|(?=\d))")
_BEFORE = re.compile(r"\b(not after|before|avant|vor|ante|bis|non post|nicht nach|pas après)\b")
_AFTER = re.compile(r"\b(not before|after|après|nach|post|non ante|nicht vor|pas avant)\b")
_CENTURY = re.compile(r"(?<!\d)(\d\d?)\s*(?:th|st|nd|rd|e|ème|\.)?\s*(?:cent|c\b|siècle|s\b|jh|jahrh)")
_NOBODY = re.compile(
    r"s\.? ?n\.?|sine nomine|unknown|anon\w*\.?|n\.? ?p\.?|(printer|publisher) not identified|-*"
)
_NUMERALS = {"m": 1000, "d": 500, "c": 100, "l": 50, "x": 10, "v": 5, "i": 1, "j": 1}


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
    if len(years) == 1 and (bounds := [*_BEFORE.finditer(text), *_AFTER.finditer(text)]):
        is_before = min(bounds, key=lambda found: found.start()).re is _BEFORE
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
    if decade := re.search(r"(?<!\d)(1\d\d)(?:0'?s\b|[-.xu])", text):
        return int(decade[1]) * 10, int(decade[1]) * 10 + 9
    if century := re.search(r"(?<!\d)(1\d)[-.xu]{2}", text):
        return int(century[1]) * 100, int(century[1]) * 100 + 99
    if century := _CENTURY.search(text):
        return int(century[1]) * 100 - 99, int(century[1]) * 100
    return None


def _years_in(text: str) -> list[int]:
    years = [int(year) for year in re.findall(_YEAR, text)]
    # In 1530-35 the last figures are a year's. In 1530-05-12, and in 1530-05, they are not.
    if len(years) == 1 and (short := re.search(rf"({_YEAR})\s*[-/]\s*(\d\d?)(?![-/\d])", text)):
        years.append(max(years[0], int(short[1][: -len(short[2])] + short[2])))
    if not years and (roman := re.search(r"\bm[. ]*[dc][mdclxvij. ]*(?![a-z])", text)):
        values = [_NUMERALS[letter] for letter in roman[0] if letter in _NUMERALS]
        signed = (-one if one < after else one for one, after in zip(values, [*values[1:], 0], strict=True))
        years.append(sum(signed))
    return years
