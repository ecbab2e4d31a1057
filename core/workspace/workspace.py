"""What is open. Labs meet only here, and this is what `--resume` brings back."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from whyso.errors import UserError
from whyso.reading.request import Request
from whyso.reading.samples import default_sample
from whyso.store import Store

if TYPE_CHECKING:  # the app paints before it imports NumPy and Polars
    from whyso.reading.opening import OpenTable
    from whyso.workspace.history import History

# Data, Tree and Bias look at one table; Text and Ratings have a file each.
SLOTS = {"data": "table", "tree": "table", "bias": "table", "text": "text", "ratings": "ratings"}
Topic = Literal["table", "tree", "session"]
SESSION = Store("session", version=1)
RECENT = Store("recent", version=1)
RECENT_FILES = 20


@dataclass
class Session:
    """All that it takes to open the app as it was."""

    lab: str = "tree"
    requests: dict[str, Request] = field(default_factory=dict)  # by slot; only what the user chose
    state: dict[str, Any] = field(default_factory=dict)  # JSON that labs want back, by name

    def to_json(self) -> dict[str, Any]:
        requests = {slot: each.to_json() for slot, each in self.requests.items() if "-" not in each.files}
        return {"lab": self.lab, "requests": requests, "state": dict(self.state)}

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> "Session":
        if saved["lab"] not in SLOTS:
            raise ValueError(saved["lab"])
        requests = {slot: Request.from_json(each) for slot, each in saved["requests"].items()}
        return cls(saved["lab"], requests, dict(saved["state"]))


class Workspace:
    def __init__(self, session: Session | None = None) -> None:
        self.session = session or Session()
        self.table: OpenTable | None = None
        self.history: History | None = None  # the table's tree, once one is planted
        self.wanted_node: int | None = None  # the key of a node that the Tree lab should go to
        self._listeners = defaultdict[Topic, list[Callable[[], None]]](list)

    def listen(self, topic: Topic, listener: Callable[[], None]) -> None:
        self._listeners[topic].append(listener)

    def tell(self, topic: Topic) -> None:
        for listener in self._listeners[topic]:
            listener()

    def request(self, lab: str) -> Request:
        """What a lab should show: the user's choice, or else its sample."""
        return self.session.requests.get(SLOTS[lab]) or self.sample(lab)

    def sample(self, lab: str) -> Request:
        return Request.of([default_sample("tree" if lab == "data" else lab).name])

    @property
    def table_request(self) -> Request | None:
        """The open table's request, with any settings changed since it was read."""
        if self.table is None:
            return None
        chosen = self.session.requests.get("table")
        return chosen if chosen and chosen.files == self.table.request.files else self.table.request

    def choose(self, lab: str, request: Request) -> None:
        """Record what a lab has opened, or a change to its settings."""
        self.session.requests[SLOTS[lab]] = request
        self.tell("session")

    def remember(self, name: str, state: Any) -> None:
        if self.session.state.get(name) != state:
            self.session.state[name] = state
            self.tell("session")

    def recall(self, name: str) -> Any:
        return self.session.state.get(name)

    def set_table(self, table: "OpenTable") -> None:
        self.table, self.history = table, None
        self.tell("table")


def last_session() -> Session | None:
    return SESSION.load(Session.from_json)


def recent_files() -> list[tuple[str, Request]]:
    """Each with the lab it was opened in, newest first."""
    return RECENT.load(lambda saved: [(str(lab), Request.from_json(each)) for lab, each in saved]) or []


def add_recent(lab: str, request: Request) -> None:
    if request.sample or "-" in request.files:
        return
    entry = request.to_json()
    with RECENT.locked():
        try:
            older = [(its_lab, each.to_json()) for its_lab, each in recent_files()]
        except UserError:
            RECENT.save([(lab, entry)])
            raise
        RECENT.save(
            [(lab, entry), *(each for each in older if each[1]["files"] != entry["files"])][:RECENT_FILES]
        )
