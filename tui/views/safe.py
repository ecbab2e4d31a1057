"""Users' text stays text: never markup, and never a control sequence."""

import re

from rich.text import Span, Text

Part = str | Text | tuple[str, str]

# Controls, line separators, the bidirectional overrides that reorder a screen, and undecodable bytes.
HIDDEN = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def visible(text: str) -> str:
    """Each control character becomes one visible one, so that positions in the text still hold."""
    if text.isprintable():
        return text
    return HIDDEN.sub(lambda found: chr(0x2400 + ord(found[0])) if found[0] < " " else "\ufffd", text)


def line(*parts: Part, style: str = "") -> Text:
    """One line from strings, `(string, style)` pairs and other lines. Build every `Text` with this."""
    plain, spans = "", list[Span]()
    for part in parts:
        if isinstance(part, str):
            plain += visible(part)
            continue
        start = len(plain)
        words, own_style = (part.plain, part.style) if isinstance(part, Text) else (visible(part[0]), part[1])
        plain += words
        if own_style and words:
            spans.append(Span(start, len(plain), own_style))
        if isinstance(part, Text):
            spans += [span.move(start) for span in part.spans]
    text = Text(plain, no_wrap=True, end="", spans=spans)  # far quicker than appending to one
    if style:
        text.stylize_before(style)
    return text


def harmless(text: Text) -> Text:
    """The last guard before the terminal, for a line that was built some other way."""
    return Text(visible(text.plain), text.style, spans=text.spans) if HIDDEN.search(text.plain) else text
