"""What a person has said. It outranks every verdict."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Decision:
    number: int
    made_at: str  # ISO 8601, UTC
    author: str
    action: str
    a: int | None  # the impressions that it is about
    b: int | None

    def __str__(self) -> str:
        about = " and ".join(str(one) for one in (self.a, self.b) if one)
        return f"{self.action}: {about} (decision {self.number}, {self.author}, {self.made_at})"
