from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from whyso.tui.views.layout import table, wrap, wrap_plain
from whyso.tui.views.safe import line


def test_wrapping_breaks_only_a_word_that_is_longer_than_a_line_and_keeps_styles():
    lines = wrap(line("to be ", ("or notatall", "bold"), " x"), 8, indent=2)
    assert [each.markup for each in lines] == [
        "to be",
        "  [bold]or[/bold]",
        "  [bold]notata[/bold]",
        "  [bold]ll[/bold] x",
    ]


@given(st.text("ab 日é", max_size=60), st.integers(4, 20))
def test_wrapped_lines_fit_and_lose_only_spaces(text, width):
    lines = wrap_plain(text, width, 2)
    assert lines == [each.plain for each in wrap(text, width, 2)]
    assert max(map(cell_len, lines)) <= width
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")


def test_a_table_lines_up_wide_characters_and_cuts_its_widest_column():
    lines = table([["日本", "1"], ["a long name", ("20", "bold")]], "<>", width=12)
    assert [each.plain for each in lines] == ["日本       1", "a long …  20"]
