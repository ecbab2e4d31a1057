"""The Data lab: the rows of the open table."""

from textual.app import ComposeResult

from core.tables.opening import OpenTable
from tui.lab import stylesheet
from tui.table_lab import TARGET_KEY, TableLab
from tui.views.tables import cell
from tui.widgets.grid import Cells, Grid


class DataLab(TableLab):
    NAME = "data"
    DEFAULT_CSS = stylesheet(__file__)
    BINDINGS = [TARGET_KEY]

    def compose(self) -> ComposeResult:
        yield Grid("Rows", id="rows")

    def table_changed(self, opened: OpenTable) -> None:
        table, columns = opened.table, opened.table.columns
        self.query_one(Grid).show_cells(
            Cells(
                len(table),
                len(columns),
                cell=lambda row, column: cell(columns[column], table.rows[row]),
                heading=lambda column: [columns[column].name],
                label=lambda row: str(table.rows[row]),
                width=lambda column: 12,
                label_width=len(str(table.rows[-1])),
            ),
            at=(0, 0),
        )
