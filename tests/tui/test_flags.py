import ast
from pathlib import Path

from whyso.tui.views.flags import MENTION, PARAMETERS, with_flags


def test_parameters_become_flags_and_other_backticks_stay():
    message = "give `header=False`, `skip_bad_rows=True` or `target='a>1'` (see `date_order`) for '`id`'"
    assert (
        with_flags(message)
        == "give --no-header, --skip-bad-rows or --target 'a>1' (see --date-order) for '`id`'"
    )


def test_messages_in_core_name_no_flag_and_only_parameters_that_have_one():
    strings = []
    for path in (Path(__file__).parents[2] / "core").rglob("*.py"):
        nodes = [] if "api" in path.parts else list(ast.walk(ast.parse(path.read_text())))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        strings += [str(n.value) for n in nodes if isinstance(n, ast.Constant) and n not in docstrings]
    assert [text for name in PARAMETERS for text in strings if f"--{name.replace('_', '-')}" in text] == []
    assert {found[1] for text in strings for found in MENTION.finditer(text)} <= PARAMETERS
