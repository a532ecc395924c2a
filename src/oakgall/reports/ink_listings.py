"""Ink results as tables, the same from a command and as a download."""

from collections.abc import Iterable
from dataclasses import astuple

from oakgall.records.captures import Region
from oakgall.records.ink_types import InkType, InkTyping
from oakgall.records.inks import InkComparison, InkCurve, InkMethod, InkPair
from oakgall.records.survey import InkSurvey
from oakgall.records.texture import TextureSettings
from oakgall.reports.tables import Table

_PAIR = ("a", "b", "similarity", "verdict", "method")
_SPECTRUM = (*_PAIR, "difference", "low", "high", "reason")
_TEXTURE = (*_PAIR, "band", "window", "levels", "clusters", "cause")
_BOX = ("x", "y", "width", "height")


def pairs_table(pairs: Iterable[InkPair], settings: TextureSettings | None = None) -> Table:
    """Return pairs that were judged by spectrum or, given its settings, by texture."""
    if settings is None:
        return Table(_SPECTRUM, [_spectrum_row(pair) for pair in pairs])
    return Table(_TEXTURE, [_texture_row(pair, settings) for pair in pairs])


def types_table(typing: InkTyping) -> Table:
    columns = ("name", "seen", "band", "low", "high", "fits", "reason", "curve")
    return Table(columns, [_type_row(one) for one in typing.types])


def passages_table(survey: InkSurvey) -> Table:
    """With its names, this table will do as the regions of another question."""
    rows = [
        (one.capture, *astuple(one.box), one.group, f"passage {number}")
        for number, one in enumerate(survey.passages, start=1)
    ]
    return Table(("capture", *_BOX, "group", "name"), rows)


def curves_of(result: InkComparison | InkSurvey | InkTyping) -> list[InkCurve]:
    if isinstance(result, InkComparison):
        return list(result.curves)
    return [one.curve for one in (result.groups if isinstance(result, InkSurvey) else result.types)]


def tables_of(result: InkComparison | InkSurvey | InkTyping) -> dict[str, Table]:
    """Return each table of a result that has rows, by name."""
    if isinstance(result, InkSurvey):
        tables = {"passages": passages_table(result), "verdicts": pairs_table(result.differences)}
    else:
        verdicts = (
            types_table(result)
            if isinstance(result, InkTyping)
            else pairs_table(result.pairs, result.settings)
        )
        tables = {"verdicts": verdicts, "regions": _regions_table(result.regions)}
    tables["curves"] = _curves_table(curves_of(result))
    return {name: Table(one.columns, rows) for name, one in tables.items() if (rows := list(one.rows))}


def _regions_table(regions: Iterable[Region]) -> Table:
    """The commands read this table back."""
    rows = [
        (one.name, one.capture, *astuple(one.box), " ".join(f"{x},{y}" for x, y in one.polygon))
        for one in regions
    ]
    return Table(("name", "capture", *_BOX, "polygon"), rows)


def _curves_table(curves: Iterable[InkCurve]) -> Table:
    rows = [
        (
            curve.name,
            one.band,
            one.wavelength,
            *(round(v, 4) for v in (one.density, one.share, one.low, one.high)),
        )
        for curve in curves
        for one in curve.bands
    ]
    return Table(("name", "band", "wavelength_nm", "density", "share", "low", "high"), rows)


def _opening(pair: InkPair, method: InkMethod) -> tuple[object, ...]:
    similarity = None if pair.similarity is None else round(pair.similarity, 3)
    return pair.a, pair.b, similarity, pair.verdict.value, method.value


def _spectrum_row(pair: InkPair) -> tuple[object, ...]:
    interval = (None if one is None else round(one, 2) for one in (pair.difference, pair.low, pair.high))
    return *_opening(pair, InkMethod.SPECTRUM), *interval, pair.reason


def _texture_row(pair: InkPair, used: TextureSettings) -> tuple[object, ...]:
    cause = pair.reason if pair.similarity is None else None
    return *_opening(pair, InkMethod.TEXTURE), str(used.band), used.window, used.levels, used.clusters, cause


def _type_row(one: InkType) -> tuple[object, ...]:
    left = (None if share is None else round(share, 2) for share in (one.low, one.high))
    curve = "; ".join(f"{band.band}: {band.density:.2f}" for band in one.curve.bands)
    return one.name, one.seen.value, one.band, *left, "; ".join(one.fits), one.reason, curve
