"""The installed command in a pseudo-terminal."""

import fcntl
import os
import pty
import select
import signal
import struct
import subprocess
import sys
import termios
import time
from pathlib import Path

import pyte

WHYSO = str(Path(sys.executable).with_name("whyso"))
DOWN, UP, RIGHT, LEFT, QUIT = "\x1b[B", "\x1b[A", "\x1b[C", "\x1b[D", "\x11"


class Screen(pyte.Screen):
    def report_device_status(self, *_, **__):
        """pyte cannot parse Textual's private queries."""


def _log_in():
    fcntl.ioctl(1, termios.TIOCSCTTY, 0)
    # A test run under nohup or in the background ignores these, and its children would too.
    for number in signal.SIGHUP, signal.SIGINT:
        signal.signal(number, signal.SIG_DFL)


class Terminal:
    def __init__(self, *arguments, program=WHYSO, size=(80, 24), stdin=None, **environment):
        self.screen, self.received = Screen(*size), b""
        self._parser = pyte.ByteStream(self.screen)
        self._master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", *size[::-1], 0, 0))
        self.arrived = self.sent = time.perf_counter()
        self.process = subprocess.Popen(
            [program, *map(str, arguments)],
            stdin=stdin or slave,
            stdout=slave,
            stderr=slave,
            env=os.environ
            | {"TERM": "xterm-256color", "COLORTERM": "truecolor", "LANG": "C.UTF-8"}
            | environment,
            start_new_session=True,
            preexec_fn=_log_in,
        )
        os.close(slave)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.hang_up()

    @property
    def text(self):
        rows = (self.screen.buffer[y] for y in range(self.screen.lines))
        return "\n".join("".join(row[x].data for x in range(self.screen.columns)) for row in rows)

    @property
    def echoes(self):
        return bool(termios.tcgetattr(self._master)[3] & termios.ECHO)

    def send(self, keys):
        self.sent = time.perf_counter()
        os.write(self._master, keys.encode())

    def read(self, seconds):
        """What arrives first within this time."""
        try:
            data = (
                os.read(self._master, 1 << 20) if select.select([self._master], [], [], seconds)[0] else b""
            )
        except OSError:  # the program has gone
            data = b""
        if data:
            self.arrived = time.perf_counter()
            self.received += data
            self._parser.feed(data)
        return data

    def wait_for(self, wanted, seconds=60):
        """Text, or a test of the screen. Gives the seconds since the last key, or since the start."""
        deadline = time.monotonic() + seconds
        while not (wanted(self.text) if callable(wanted) else wanted in self.text):
            assert time.monotonic() < deadline, f"never saw {wanted!r} on:\n{self.text}"
            self.read(0.05)
        return self.arrived - self.sent

    def until_quiet(self, seconds=0.5):
        """Gives the bytes that came."""
        before = len(self.received)
        while self.read(seconds):
            assert len(self.received) < before + 5_000_000, "the screen never rests"
        return len(self.received) - before

    def hang_up(self):
        if self._master is not None:
            os.close(self._master)
            self._master = None
