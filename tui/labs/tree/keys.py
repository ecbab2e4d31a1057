"""The Tree lab's keys, and what `?` says of its marks."""

from textual.binding import Binding, BindingType

from whyso.tui.table_lab import TARGET_KEY
from whyso.tui.tree_editing_lab import CURE_KEY


def _hidden(key: str, action: str, description: str, tooltip: str = "") -> Binding:
    return Binding(key, action, description, tooltip=tooltip, show=False)


# The foot bar shows as many as fit, from the first.
KEYS: list[BindingType] = [
    Binding("space", "step", "step", tooltip="Grow one node; on a finished tree, start again from the root"),
    Binding("s", "split", "split", tooltip="Split here, on an attribute or cut from the gain table"),
    Binding(
        "left_square_bracket",
        "resize(-1)",
        "−/+",
        tooltip="The best tree with a leaf fewer or more; c45 prunes more or less",
        key_display="[ ]",
    ),
    Binding("right_square_bracket", "resize(1)", show=False),
    _hidden("backslash", "resize(0)", "own size", "Let the preset choose the size again"),
    Binding("m", "method", "method", tooltip="Choose the preset, limits, positive class and threshold"),
    Binding("v", "scores", "scores", tooltip="See the scores in full, or score again after esc"),
    Binding("T", "test", "test", tooltip="Choose a test file or a hold-out"),
    Binding("e", "export", "export", tooltip="Export a report, a picture, predictions, rules or code"),
    Binding("w", "what_if", "what if", tooltip="What if: try values, and see the path light up"),
    Binding("S", "segments", "segments", tooltip="List the leaves by their rate or mean"),
    Binding("I", "importance", "importance", tooltip="Show how much of the gain each attribute brings"),
    TARGET_KEY,
    Binding("g", "grow", "grow", tooltip="Grow all that is left, or stop growing"),
    _hidden("n", "step_level", "level", "Grow one level"),
    Binding("x", "cut", "remove", tooltip="Remove this branch: cut it back to a leaf"),
    _hidden("r", "regrow", "regrow", "Regrow from here"),
    _hidden("equals_sign", "other_side", "tie", "Take the other side of a tie"),
    Binding("u", "undo(True)", "undo"),
    _hidden("U", "undo(False)", "redo"),
    Binding("d", "rows", "rows", tooltip="Show this node's rows and value sets"),
    Binding("Z", "zoom", "zoom", tooltip="Give the tree the whole screen, or give it back"),
    _hidden("a", "arrivals", "arrivals", "Show how many test rows arrive at each node, and go wrong"),
    Binding("c", "compare", "compare", tooltip="Compare the presets in the Scores lab"),
    CURE_KEY,
    Binding("tab", "next_pane", show=False),
    _hidden("ctrl+s", "save", "save", "Save the model"),
    _hidden("M", "reopen", "reopen", "Open a saved model on this table"),
    _hidden("escape", "back", "back", "Go back to the tree, or stop the work under way"),
]

# A saved tree on another table has no training rows for these to work on.
NEED_TRAINING_ROWS = frozenset(
    ("step", "step_level", "split", "other_side", "cut", "regrow", "resize", "undo")
) | {"method", "test", "compare", "cure"}

MARKS = (
    ("→ yes", "A leaf's answer"),
    ("(yes)", "A branch's commonest class, where there are more than two"),
    ("○ ✂ ✎", "Not grown yet; pruned; changed by hand"),
    ("‹ ›", "A line above or below the levels in view; the indent follows the cursor"),
    ("rate", "The share of a line's rows that are of the class named above the tree"),
    ("right", "The share of a line's rows that its answer gets right"),
    ("10-fold", "The score on rows that the tree has not seen: each tenth is held out in turn"),
    ("(69–75)", "The 95% interval of that score"),
    ("baseline", "The score of giving every row the same answer"),
    ("AUC", "How often a positive row gets a higher probability than a negative one"),
    ("▂▄[▆]▇", "The held-out score of trees from small to large; this tree's is in brackets"),
    ("✓", "In the gain table, the split that the node has"),
    ("net", "The gain, less what luck would gain from trying so many splits"),
    ("ratio", "The gain over the entropy of the parts' sizes, by which c45 ranks"),
    ("= ↓", "A tie; a gain under the average, which c45 passes over"),
    ("≈", "Rounded figures that miss by a last digit"),
)
