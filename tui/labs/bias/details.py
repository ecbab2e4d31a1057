"""What opens over the panes: their working, the comparison and the report."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from whyso.bias.blinding import compare_blind
from whyso.bias.findings import Findings, complete
from whyso.bias.random_trees import gain_experiment
from whyso.progress import Progress
from whyso.tui.share import save_as
from whyso.tui.views import bias_report as report
from whyso.tui.views.bias import cause_explained
from whyso.tui.views.bias_document import Section, as_lines, as_markdown
from whyso.tui.views.trees import params_name
from whyso.tui.widgets.dialogs import TEXT_DIALOG_WIDTH, TextDialog
from whyso.tui.widgets.pane import Lines

if TYPE_CHECKING:
    from whyso.tui.labs.bias.lab import BiasLab

REWRAPPED_LINES = 100  # a longer reading is laid out once, in the worker


def rates(lab: "BiasLab") -> None:
    spec, audit = lab.audited()
    own = partial(report.model_section, spec, audit, f"this tree ({lab.tree_name()})")
    _read(lab, "Rates", lambda _: [report.recorded_section(spec), own(), report.LIMITS], lab.command())


def cause(lab: "BiasLab", index: int) -> None:
    _, audit = lab.audited()
    lab.ask(TextDialog("Share of the gap", partial(cause_explained, audit, int(audit.causes[index]))))


def proxy(lab: "BiasLab", index: int) -> None:
    spec, _ = lab.audited()
    if proxies := lab.audits.proxies:
        _read(lab, "Proxy", lambda _: [report.proxy_section(spec, proxies, proxies.ranked[index])])


def spread(lab: "BiasLab") -> None:
    spec, _ = lab.audited()
    if (many := lab.audits.spread) and (one := lab.audits.reference):
        name, command = f"one tree ({params_name(gain_experiment(spec.experiment))})", lab.command(many=True)
        _read(lab, "Many trees", lambda _: report.random_trees_sections(spec, many, name, one.rates), command)


def compare(lab: "BiasLab") -> None:
    """On a small table, many trees come first and the open one after them."""
    (spec, audit), finish = lab.audited(), _finishing(lab)

    def sections(progress: Progress) -> list[Section]:
        blinding = finish(progress).blinding
        assert blinding
        shown = [report.blinding_section(blinding)]
        if spec.small:
            single = compare_blind(spec, audit, blinding.proxies, progress)
            shown.append(report.blinding_section(single, brief=True))
        return shown

    _read(lab, "Does hiding columns close the gap?", sections, lab.command(spec.small, blind=True))


def export(lab: "BiasLab") -> None:
    (spec, _), finish, name = lab.audited(), _finishing(lab), f"one tree ({lab.tree_name()})"
    command = lab.command() and lab.command(spec.small, format="markdown")
    stem = spec.experiment.opened.request.title.split(" +")[0].split(".")[0]
    lab.run(
        "extra",
        lambda progress: as_markdown(report.report(finish(progress), name), command),
        lambda content: save_as(lab.shell, f"{stem}-bias.md", lambda: content),
    )


def _finishing(lab: "BiasLab") -> Callable[[Progress], Findings]:
    state = lab.audits
    return partial(
        complete, *lab.audited(), state.proxies, state.spread, lab.marked() if state.proxies else None
    )


def _read(
    lab: "BiasLab", title: str, sections: Callable[[Progress], Sequence[Section]], command: str = ""
) -> None:
    width = min(lab.size.width, TEXT_DIALOG_WIDTH) - 4

    def work(progress: Progress) -> Lines:
        found = sections(progress)
        ready = as_lines(found, width)
        return partial(as_lines, found) if len(ready) < REWRAPPED_LINES else lambda width: ready

    lab.run("extra", work, lambda lines: lab.ask(TextDialog(title, lines, command=command)))
