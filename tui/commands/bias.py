"""`whyso bias`."""

from typing import TYPE_CHECKING, Any

import click

from whyso.errors import UserError
from whyso.options import Options
from whyso.reading.request import Request
from whyso.trees.params import AUTO_ROWS
from whyso.tui.commands import declare, output
from whyso.tui.commands.tree import open_experiment, tree_options, with_seed
from whyso.workspace.workspace import with_test_rows

if TYPE_CHECKING:
    from whyso.bias.findings import Findings


@declare.command("bias", example="whyso bias hiring-unequal --blind", blas=False)
@declare.files_argument
@click.option("--protected", metavar="COL", help="The column of groups, or 'COL>V' to cut a numeric one.")
@click.option("--favourable", metavar="VALUE", help="The outcome that people want.")
@click.option("--compare", nargs=2, metavar="A B", help="The two groups. [default: highest and lowest rate]")
@click.option(
    "--trees",
    type=click.IntRange(1, 100_000),
    metavar="N",
    help=f"Audit N random trees. [default: 200 under {AUTO_ROWS} training rows]",
)
@click.option("--model", metavar="MODEL", help="Audit a saved tree.")
@click.option("--blind", is_flag=True, help="Compare with trees blind to the column, and to its proxies.")
@click.option("--proxy", multiple=True, metavar="COL", help="A proxy for --blind. [default: scores from 0.1]")
@tree_options
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "markdown"]),
    default="text",
    help="Markdown is a report to hand in, with --blind and the methods.",
)
@declare.json_option
def bias(
    files: tuple[str, ...],
    options: Options,
    tests: tuple[str, ...],
    trees: int | None,
    model: str | None,
    blind: bool,
    proxy: tuple[str, ...],
    form: str,
    as_json: bool,
    **settings: Any,
) -> None:
    """Measure whom a tree favours, and find the splits that do it."""
    from whyso.bias.findings import run_audit
    from whyso.bias.spec import TREES, AuditSpec
    from whyso.workspace.tree_files import load_model

    request = with_test_rows(with_seed(Request.of(files, options, tests, **settings)))
    for name, what in (
        ("protected", "COL, the column of groups"),
        ("favourable", "VALUE, the wanted outcome"),
    ):
        if name not in request.settings:
            raise UserError(f"{request.title}: give --{name} {what}")
    saved = load_model(model) if model else None
    if saved and not request.options.target:
        request = request.with_options(target=saved.target)
    with output.showing_progress() as progress:
        spec = AuditSpec.of(open_experiment(request, progress)[0], request.settings)
        if spec.small and not (trees or saved or "preset" in request.settings):
            trees = TREES
            output.note(f"under {AUTO_ROWS} training rows one tree says little, so this audits {TREES}")
        if saved and spec.experiment.holdout:
            output.note(
                f"the model may have been trained on these {spec.rows_name}; --test FILE audits others"
            )
        tree = saved.deciding(**settings).tree_for(spec.experiment.training) if saved else None
        findings = run_audit(spec, tree, trees, progress)
        if blind or proxy or form == "markdown":
            findings = findings.with_blinding(proxy or None, progress)
    if as_json:
        _print_json(findings)
    else:
        preset = request.settings.get("preset")
        _print(findings, request, form, bool(saved), preset=preset, trees=trees, model=model, proxy=proxy)


def _print_json(findings: "Findings") -> None:
    from whyso.tui.views.bias_json import findings_json

    if findings.lead.gap.ratio is None:
        output.note(f"{findings.lead.gap}, so there is no ratio to judge")
    output.emit_json(findings_json(findings))


def _print(findings: "Findings", request: Request, form: str, saved: bool, **given: Any) -> None:
    from whyso.bias.random_trees import gain_experiment
    from whyso.tui.views.bias import bias_command
    from whyso.tui.views.bias_document import as_lines, as_markdown
    from whyso.tui.views.bias_report import report
    from whyso.tui.views.trees import params_name

    experiment = gain_experiment(findings.spec.experiment) if findings.spread else findings.spec.experiment
    sections = report(
        findings, request.title, "the saved tree" if saved else f"one tree ({params_name(experiment.params)})"
    )
    if form == "markdown":
        command = bias_command(request, findings.spec, **given)
        output.emit_file(as_markdown(sections, f"{command} --format markdown"))
    else:
        output.emit(as_lines(sections, output.width(), methods=False))
