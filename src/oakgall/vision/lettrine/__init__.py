"""The signatures of Uttama, Hammoud, Garrido, Franco and Ogier (GREC 2005).

An ornament's `layers` give a `signature`: spanning trees (`mst`) or pairwise geometric histograms (`pgh`).
docs/lettrines.md has the measurements.
"""

from enum import StrEnum

from oakgall.errors import UsageError


class Method(StrEnum):
    """How a search ranks: by the fine cuts, or by the paper's spanning trees or pairwise histograms."""

    AUTO = "auto"
    MST = "mst"
    PGH = "pgh"

    @classmethod
    def named(cls, name: str) -> "Method":
        try:
            return cls(name)
        except ValueError:
            raise UsageError(f"There is no method named '{name}'. Choose from {', '.join(cls)}.") from None
