"""How well a method does against a user's labels."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Retrieval:
    """How well one method's rankings put the like with the like. Each figure is a mean over the queries."""

    method: str
    queries: int
    mean_average_precision: float
    precision: tuple[float, ...]  # of the first 1, 2, 3... results
    recall: tuple[float, ...]

    @property
    def top1(self) -> float:
        return self.precision[0]
