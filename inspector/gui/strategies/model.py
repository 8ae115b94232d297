"""A row for each strategy."""

from itertools import islice
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QColor, QFont

from inspector.analysis.replay.comparison import MissingTexts, StrategyResult
from inspector.analysis.usage import PRICE_NOTE, dollars
from inspector.gui.widgets.builders import tooltip
from inspector.gui.widgets.tables import ROOT, Index
from inspector.gui.widgets.theme import theme
from inspector.model.labels import compact_number, one_line
from inspector.pruning import STRATEGIES, Strategy

_REWOUND = (
    "The session is pruned as it stood halfway and three quarters through, to the same share."
)
HEADINGS = {
    "Strategy": (),
    "Size": ("Estimated tokens of the next request.",),
    "Input cost": (
        "Of the next request, which breaks a warm cache, and of each one after it.",
        PRICE_NOTE,
    ),
    "Names lost": ("Of the earlier paths and identifiers that later calls used.", _REWOUND),
    "Lines lost": ("Of the earlier lines that later calls quoted, as an edit does.", _REWOUND),
    "Prompts lost": ("Of your messages, those no longer there word for word.",),
    "Fits when": (),
}
TITLE, SIZE, COST, NAMES, LINES, PROMPTS, FITS = range(len(HEADINGS))
_ORDER = tuple(Strategy)
_MOST_EXAMPLES = 8
_Role = Qt.ItemDataRole


class StrategiesModel(QAbstractTableModel):
    outcomes: tuple[StrategyResult, ...] = ()
    applied = Strategy.CASCADE
    is_stale = False

    def strategy_at(self, row: int) -> Strategy:
        return _ORDER[row]

    def loss_at(self, index: Index) -> MissingTexts | None:
        return self._loss(self.outcomes[index.row()], index.column()) if self.outcomes else None

    def refresh(self) -> None:
        self.dataChanged.emit(self.index(0, 0), self.index(len(_ORDER) - 1, FITS))

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(_ORDER)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(HEADINGS)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole
    ) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        heading, explanation = list(HEADINGS.items())[section]
        answers: dict[int, object] = {
            _Role.DisplayRole: _indented(heading, section),
            _Role.ToolTipRole: tooltip(*explanation),
            _Role.TextAlignmentRole: _alignment(section),
        }
        return answers.get(role)

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        if not index.isValid():
            return None
        match role:
            case _Role.DisplayRole:
                return _indented(self._text(index), index.column())
            case _Role.TextAlignmentRole:
                return _alignment(index.column())
            case _Role.ForegroundRole:
                return QColor(self._colour(index))
            case _Role.ToolTipRole:
                return tooltip(*self._explanation(index))
            case _Role.FontRole if index.column() == TITLE and _ORDER[index.row()] is self.applied:
                font = QFont()
                font.setWeight(QFont.Weight.DemiBold)
                return font
        return None

    def _text(self, index: Index) -> str:
        strategy, column = _ORDER[index.row()], index.column()
        if column == TITLE:
            return STRATEGIES[strategy].title
        if column == FITS:
            return STRATEGIES[strategy].fits
        if not self.outcomes:
            return "…"
        outcome = self.outcomes[index.row()]
        if loss := self._loss(outcome, column):
            return f"{len(loss.lost):,} of {loss.among:,}" if loss.among else "–"
        if column == SIZE:
            return compact_number(outcome.tokens) + ("" if outcome.met else ", over")
        if outcome.next_cost is None:
            return "no price"
        return f"{dollars(outcome.next_cost)}, then {dollars(outcome.later_cost)}"

    def _colour(self, index: Index) -> str:
        column = index.column()
        if column == TITLE:
            return theme().accent if _ORDER[index.row()] is self.applied else theme().text
        if column == FITS or self.is_stale or not self.outcomes:
            return theme().muted
        outcome = self.outcomes[index.row()]
        if column == SIZE and not outcome.met:
            return theme().warning
        return theme().good if outcome.met and self._loses_least(outcome, column) else theme().text

    def _loses_least(self, outcome: StrategyResult, column: int) -> bool:
        """Whether it loses least of those that meet the budget, unless all of them lose alike."""
        rivals = (self._loss(each, column) for each in self.outcomes if each.met)
        counts = {len(loss.lost) for loss in rivals if loss}
        own = self._loss(outcome, column)
        return own is not None and len(counts) > 1 and len(own.lost) == min(counts)

    def _explanation(self, index: Index) -> list[str]:
        approach = STRATEGIES[_ORDER[index.row()]]
        if index.column() in (TITLE, FITS):
            return [approach.description, f"Fits when: {approach.fits.lower()}."]
        if not (loss := self.loss_at(index)) or not loss.lost:
            return list(list(HEADINGS.values())[index.column()])
        examples = islice(loss.lost.items(), _MOST_EXAMPLES)
        more = len(loss.lost) - _MOST_EXAMPLES
        lines = [f"#{at + 1}  {one_line(text, 80)}" for text, at in examples]
        return [*lines, f"and {more:,} more" if more > 0 else ""]

    @staticmethod
    def _loss(outcome: StrategyResult, column: int) -> MissingTexts | None:
        return {NAMES: outcome.names, LINES: outcome.lines, PROMPTS: outcome.prompts}.get(column)


def _alignment(column: int) -> Qt.AlignmentFlag:
    side = Qt.AlignmentFlag.AlignLeft if column in (TITLE, FITS) else Qt.AlignmentFlag.AlignRight
    return side | Qt.AlignmentFlag.AlignVCenter


def _indented(text: str, column: int) -> str:
    """Indents the last column's text, which would otherwise touch the figures beside it."""
    return f"   {text}" if column == FITS else text
