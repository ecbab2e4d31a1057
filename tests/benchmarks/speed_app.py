"""Time to the first frame, beside a bare Textual app."""

import re
import sys

from tests.benchmarks.harness import Case
from tests.terminal import Terminal

BARE = """
from textual.app import App
from textual.containers import Container
from textual.widgets import Input, Static

class Bare(App):
    def compose(self):
        yield from (Static("whyso 1 Data 2 Tree 3 Bias 4 Text 5 Ratings"), Container(Input()), Static("keys"))

Bare().run()
"""


def first_frame(*arguments, **program):
    def work():
        with Terminal(*arguments, **program) as terminal:
            terminal.wait_for("5 Ratings")
            return re.findall(r"\d \w+", terminal.text.splitlines()[0])[:5]

    return work


def ours(inputs):
    return first_frame()


def bare(inputs):
    return first_frame("-c", BARE, program=sys.executable)


CASES = [Case("First frame", "a bare Textual app", 1 / 1.3, ours, bare, list.__eq__)]
