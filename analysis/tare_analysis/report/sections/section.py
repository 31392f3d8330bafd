"""What each analysis hands to the report."""

from dataclasses import dataclass, field

from tare_analysis.report.figures.drawing import Drawing
from tare_analysis.tables import Table


@dataclass(frozen=True)
class Block:
    heading: str
    text: str = ""
    drawings: list[Drawing] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    folded: bool = False
    # Sentences that come after the tables. What stands between backticks is set as code.
    closing: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Section:
    """One with no blocks is left out."""

    name: str
    heading: str
    text: str
    blocks: list[Block]
    # A sentence for the first screen.
    finding: str = ""
