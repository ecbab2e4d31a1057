"""The catalogue of bundled samples."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any

TEST_SUFFIX = ":test"


@dataclass(frozen=True)
class Sample:
    """One table of a `samples.toml`. `NAME:test` names its test files."""

    name: str
    folder: Path
    lab: str
    about: str
    files: Sequence[str] = ()
    tests: Sequence[str] = ()
    maker: str = ""  # `module:function` that returns the bytes of a sample too large to ship
    default: bool = False  # its lab opens on it
    options: Mapping[str, Any] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)


@cache
def samples() -> dict[str, Sample]:
    root = Path(str(resources.files("whyso.data")))
    return {
        name: Sample(name, path.parent, **entry)
        for path in sorted(root.glob("*/samples.toml"))
        for name, entry in tomllib.loads(path.read_text(encoding="utf-8")).items()
    }


def find_sample(name: str) -> Sample | None:
    """The sample that a FILE argument names. A file of that name comes first."""
    sample = samples().get(name.removesuffix(TEST_SUFFIX))
    return None if sample is None or Path(name).is_file() else sample


def default_sample(lab: str) -> Sample:
    return next(sample for sample in samples().values() if sample.default and sample.lab == lab)
