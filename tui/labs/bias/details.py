"""What opens over the panes: their working, the comparison and the report."""

from collections.abc import Callable, Sequence
from functools import partial

from whyso.bias.blinding import compare_blind
from whyso.bias.findings import Findings, complete
from whyso.bias.random_trees import gain_experiment
from whyso.progress import Progress
from whyso.reading.request import Request
from whyso.tui.lab import Lab
from whyso.tui.labs.bias.controller import AuditController
from whyso.tui.share import save_as
from whyso.tui.views import bias_report as report
from whyso.tui.views.bias import cause_explained
from whyso.tui.views.bias_document import Section, as_lines, as_markdown
from whyso.tui.views.trees import params_name
from whyso.tui.widgets.dialogs import TEXT_DIALOG_WIDTH, TextDialog
from whyso.tui.widgets.pane import Lines

REWRAPPED_LINES = 100  # a longer text is laid out once, in the worker
Marked = Sequence[str] | None  # the proxies


class Details:
    def __init__(self, lab: Lab, audits: AuditController) -> None:
        self._lab, self._audits = lab, audits

    def rates(self, tree_name: str, command: str) -> None:
        spec, audit = self._audits.require()
        own = partial(report.model_section, spec, audit, f"this tree ({tree_name})")
        self._show("Rates", lambda _: [report.recorded_section(spec), own(), report.LIMITS], command)

    def cause(self, index: int) -> None:
        _, audit = self._audits.require()
        self._lab.ask(
            TextDialog("Share of the gap", partial(cause_explained, audit, int(audit.causes[index])))
        )

    def proxy(self, index: int) -> None:
        spec, _ = self._audits.require()
        if proxies := self._audits.proxies:
            self._show("Proxy", lambda _: [report.proxy_section(spec, proxies, proxies.ranked[index])])

    def random_trees(self, command: str) -> None:
        spec, _ = self._audits.require()
        if (many := self._audits.spread) and (one := self._audits.reference):
            name = f"one tree ({params_name(gain_experiment(spec.experiment).params)})"
            self._show(
                "Many trees", lambda _: report.random_trees_sections(spec, many, name, one.rates), command
            )

    def compare(self, marked: Marked, command: str) -> None:
        """On a small table, many trees come first and the open one after them."""
        (spec, audit), finish = self._audits.require(), self._finishing(marked)

        def sections(progress: Progress) -> list[Section]:
            blinding = finish(progress).blinding
            assert blinding
            shown = [report.blinding_section(blinding)]
            if spec.small:
                single = compare_blind(spec, audit, blinding.proxies, progress)
                shown.append(report.blinding_section(single, brief=True))
            return shown

        self._show("Does hiding columns close the gap?", sections, command)

    def export(self, marked: Marked, request: Request, tree_name: str, command: str) -> None:
        finish, name = self._finishing(marked), f"one tree ({tree_name})"
        self._lab.run(
            "extra",
            lambda progress: as_markdown(report.report(finish(progress), request.title, name), command),
            lambda content: save_as(self._lab.shell, f"{request.stem}-bias.md", lambda: content),
        )

    def _finishing(self, marked: Marked) -> Callable[[Progress], Findings]:
        return partial(complete, *self._audits.require(), self._audits.proxies, self._audits.spread, marked)

    def _show(self, title: str, sections: Callable[[Progress], Sequence[Section]], command: str = "") -> None:
        width = min(self._lab.size.width, TEXT_DIALOG_WIDTH) - 4

        def work(progress: Progress) -> Lines:
            found = sections(progress)
            ready = as_lines(found, width)
            return partial(as_lines, found) if len(ready) < REWRAPPED_LINES else lambda width: ready

        self._lab.run("extra", work, lambda lines: self._lab.ask(TextDialog(title, lines, command=command)))
