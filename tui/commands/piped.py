"""The app as `whyso.explore` starts it: a table on standard input, and the options as one JSON object."""

import json
import sys

from whyso.tui.commands.main import main
from whyso.tui.views.flags import as_arguments

if __name__ == "__main__":
    sys.argv[1:] = ["-", *as_arguments(json.loads(sys.argv[1]))]
    main()
