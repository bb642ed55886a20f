"""One line of the report."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median


@dataclass(frozen=True)
class Figure:
    work: str
    measured: str
    target: str = ""
    met: bool = True

    def __str__(self) -> str:
        verdict = self.target and f"{self.target}: {'met' if self.met else 'NOT MET'}"
        return f"| {self.work} | {self.measured} | {verdict} |"


def beside(work: str, ours: Sequence[float], theirs: Sequence[float], most: float | None = None) -> Figure:
    ratio = median(ours) / median(theirs)
    measured = f"{seconds(theirs)}; the host takes {ratio:.2f}x"
    return Figure(work, measured, f"{most}x", ratio <= most) if most else Figure(work, measured)


def seconds(samples: Sequence[float]) -> str:
    spread = f" ({min(samples):.2f} to {max(samples):.2f})" if len(samples) > 1 else ""
    return f"{median(samples):.2f} s{spread}"
