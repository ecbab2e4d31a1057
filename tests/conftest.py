import json
import os
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings

from whyso.tui.commands.main import run

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """Two more than the cores, because a test of the app spends half its time waiting for the screen."""
    return (os.cpu_count() or 1) + 2


@pytest.fixture(autouse=True)
def own_home(tmp_path_factory, monkeypatch):
    """No test sees the user's state or terminal."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.setenv("COLORTERM", "truecolor")
    for name in ("NO_COLOR", "COLORFGBG", "WHYSO_ASCII"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def write(tmp_path):
    def write(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@dataclass
class Whyso:
    """Runs a command in this process."""

    capture: pytest.CaptureFixture

    def call(self, *arguments):
        status = run([str(each) for each in arguments])
        return status, *self.capture.readouterr()

    def __call__(self, *arguments):
        status, out, err = self.call(*arguments)
        assert status == 0, err
        return out

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json"))

    def refusal(self, *arguments):
        status, out, err = self.call(*arguments)
        assert status == 2, out
        return err


@pytest.fixture
def whyso(capsys):
    return Whyso(capsys)
