"""Driving the app with keys, as a user does."""

import asyncio
import re
import time
from contextlib import asynccontextmanager

from textual import events

from whyso.options import Options
from whyso.reading.request import Request
from whyso.tui.app import WhysoApp
from whyso.workspace.session import SLOTS, Session

SIZES = [(80, 24), (120, 40)]


def make_app(*files, lab="tree", options=None, tests=(), ascii_only=False, **settings):
    request = Request.of(
        [str(f) for f in files], Options(**options or {}), [str(t) for t in tests], **settings
    )
    return WhysoApp(Session(lab, {SLOTS[lab]: request} if files else {}), ascii_only=ascii_only)


class User:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def screen(self):
        """The text of the top screen."""
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    @property
    def phrases(self):
        """The lines of each pane, without their padding."""
        return {" ".join(part.split()) for part in re.split("[\n│▕]", self.screen)}

    async def settle(self):
        """Wait until no job and no message is left."""
        deadline, quiet = time.monotonic() + 120, 0
        while quiet < 3 and not self.app._exit:
            assert time.monotonic() < deadline, self.screen
            await self.pilot.pause(0)
            await asyncio.sleep(0.005)
            nodes = [self.app, *self.app.screen_stack, *self.app.screen.walk_children()]
            busy = (
                not self.app.jobs.idle or self.app.waiting or any(node.message_queue_size for node in nodes)
            )
            quiet = 0 if busy else quiet + 1
            if self.app.jobs.faults:
                raise self.app.jobs.faults[0]

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            await self.settle()

    def burst(self, *keys):
        """Keys that arrive together, as over a slow line."""
        for key in keys:
            self.app.post_message(events.Key(key, key if len(key) == 1 else None))

    async def type(self, text):
        await self.pilot.press(*text)
        await self.settle()


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.005)


@asynccontextmanager
async def using(*files, size=SIZES[0], app=None, **how):
    async with (app or make_app(*files, **how)).run_test(size=size) as pilot:
        user = User(pilot)
        await user.settle()
        yield user


def after(*keys):
    """A snapshot's `run_before`. An item in a list is typed as text."""

    async def journey(pilot):
        user = User(pilot)
        await user.settle()
        for key in keys:
            await (user.type(key[0]) if isinstance(key, list) else user.press(key))

    return journey
