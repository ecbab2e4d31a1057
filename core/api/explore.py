"""`whyso.explore`."""

import io
import json
import subprocess
import sys
from typing import Any

from whyso.api.inputs import as_frame
from whyso.errors import UserError


def explore(frame: Any, **options: Any) -> None:
    """Open the app on a pandas or Polars frame, or a NumPy array, until the user quits it.

    `options` are those of the `whyso` command, such as `target="churn"`, `max_leaves=8` or `lab="bias"`.
    """
    if not (sys.stdout and sys.stdout.isatty()):
        raise UserError("the app needs a terminal; in a notebook, a fitted TreeClassifier shows as a drawing")
    as_frame(frame).write_parquet(table := io.BytesIO())
    # Its own process leaves this one's signals and event loop alone, and a pipe leaves no copy on disk.
    command = [sys.executable, "-P", "-m", "whyso.tui.commands.piped", json.dumps(options, default=str)]
    if status := subprocess.run(command, input=table.getvalue()).returncode:
        raise UserError(f"the app ended with status {status}, for the reason that it printed")
