"""Tables of results, and the goals that they are held against."""

from dataclasses import dataclass, field
from typing import Any

Row = dict[str, Any]


@dataclass(frozen=True)
class Goal:
    name: str
    value: float
    bound: float
    at_most: bool = False

    @property
    def met(self) -> bool:
        return self.value <= self.bound if self.at_most else self.value >= self.bound

    def row(self) -> Row:
        bound = f"{'at most' if self.at_most else 'at least'} {self.bound:g}"
        return {"goal": self.name, "measured": self.value, "bound": bound, "verdict": "met" if self.met else "MISSED"}


@dataclass
class Report:
    """Prints tables as they come, and keeps them for the JSON file."""

    tables: dict[str, list[Row]] = field(default_factory=dict)
    goals: list[Goal] = field(default_factory=list)

    def add_table(self, name: str, caption: str, rows: list[Row]) -> None:
        """Prints in Markdown, so that it can be pasted into the docs."""
        if not rows:
            return
        self.tables[name] = rows
        lines = [[key.replace("_", " ") for key in rows[0]], *([_cell(v) for v in row.values()] for row in rows)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        lines.insert(1, ["-" * width for width in widths])
        print(f"\n{caption}\n")
        for line in lines:
            cells = (cell.ljust(width) for cell, width in zip(line, widths, strict=True))
            print(f"| {' | '.join(cells)} |", flush=True)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.2f}" if abs(value) >= 0.1 else f"{value:.2g}"
    return str(value)
