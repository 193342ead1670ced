"""The closing table of phistress and its peers."""
from dataclasses import dataclass, field
from typing import Callable

OURS = "phistress"


@dataclass(frozen=True)
class Measure:
    """A row of the table."""
    what: str
    style: str = ",.0f"
    best: Callable[..., float] | None = max  # None if the row only explains another


@dataclass
class Comparison:
    rows: dict[Measure, dict[str, float]] = field(default_factory=dict)

    def add(self, measure: Measure, who: str, figure: float) -> None:
        self.rows.setdefault(measure, {})[who] = figure

    def table(self) -> str:
        """In Markdown. The last column names whoever wins a row."""
        columns = sorted({who for row in self.rows.values() for who in row},
                         key=lambda who: (not who.startswith(OURS), who))
        lines = [["", *columns, "best"], ["---"] * (len(columns) + 2)]
        for measure, row in self.rows.items():
            figures = [format(row[who], measure.style) if who in row else "" for who in columns]
            lines.append([measure.what, *figures, ", ".join(winners(measure, row))])
        return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def winners(measure: Measure, row: dict[str, float]) -> list[str]:
    if not measure.best or len(row) < 2:
        return []
    return [who for who, figure in row.items() if figure == measure.best(row.values())]
