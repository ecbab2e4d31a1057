"""Wires the labs together."""

import asyncio
import os
import pkgutil
import signal
import threading
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container
from textual.filter import LineFilter

from whyso.errors import UserError
from whyso.progress import Progress
from whyso.reading.request import Request
from whyso.reading.sources import split_label
from whyso.store import Store
from whyso.tui import themes
from whyso.tui.keys import Action, actions_of, help_lines, key_name
from whyso.tui.lab import Lab
from whyso.tui.options_form import edit_options
from whyso.tui.share import share_pane
from whyso.tui.shell import Shell
from whyso.tui.widgets.bars import TopBar
from whyso.tui.widgets.dialogs import Choice, Chooser, QuitDialog, TextDialog
from whyso.tui.widgets.notice import Notice, NoticePane
from whyso.tui.widgets.pane import Pane
from whyso.tui.widgets.picker import FilePicker, Pick
from whyso.workspace.session import SESSION, SLOTS, Session, last_session
from whyso.workspace.workspace import Workspace, sample_request

T = TypeVar("T")
LABS = list(SLOTS)
SENDING_KEYS = ("e", "E", "ctrl+s")  # in every lab, they export or save
THEME = Store("theme", version=1)


class WhysoApp(Shell):
    TITLE = "whyso"
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False  # ours lists the labs' keys, and does not animate
    BINDINGS = [
        Binding("o,ctrl+o", "open", "open", tooltip="Open a file or a sample"),
        Binding("O", "options", "options", tooltip="Change how the file is read"),
        Binding("question_mark,f1", "keys", "keys", tooltip="Show the keys"),
        Binding("ctrl+p", "palette", "palette", tooltip="List every action", show=False),
        Binding(
            "y,ctrl+y", "share", "copy", tooltip="Copy or save this pane, or the command for it", show=False
        ),
        *(Binding(str(i), f"lab('{lab}')", f"go to {lab}", show=False) for i, lab in enumerate(LABS, 1)),
        Binding("ctrl+n", "next_lab", "next lab", show=False),
        Binding("ctrl+t", "choose_theme", "choose a theme", show=False),
        Binding("q", "quit", "quit", tooltip="Quit (ctrl+q in a text field)", show=False),
        Binding("ctrl+q", "quit", show=False, priority=True),
    ]

    def __init__(
        self,
        session: Session | None = None,
        *,
        unplaced: Mapping[str, Request] | None = None,
        ascii_only: bool = False,
    ) -> None:
        """`unplaced` has a request for each lab that may open first. The file decides among them."""
        super().__init__(ansi_color=True if "NO_COLOR" in os.environ else None, ascii_only=ascii_only)
        self.workspace = Workspace(session)
        self.top_bar, self.stage = TopBar(LABS), Container(id="labs")
        self.labs: dict[str, Lab] = {}
        self.notice = NoticePane(self._open_sample, self.action_open)
        self._notices: dict[str, Notice] = {}  # by slot
        self._resumable: Session | None = None
        self._unplaced = unplaced or {}
        self._last_pick: Request | None = None
        self._ascii: list[LineFilter] = [themes.AsciiFilter()] if ascii_only else []
        self.animation_level = "none"
        self.ansi_theme_dark, self.ansi_theme_light = themes.DARK_COLOURS, themes.LIGHT_COLOURS
        for theme in themes.THEMES:
            self.register_theme(theme)
        self.theme = self._first_theme()

    def _first_theme(self) -> str:
        if self.no_color:
            return "terminal"
        chosen = self._load_state(lambda: THEME.load(themes.known_theme))
        colours = "truecolor" if "TERM" not in os.environ else self.console.color_system
        return chosen or themes.fitting_theme(colours)

    def compose(self) -> ComposeResult:
        yield self.top_bar
        with self.stage:
            yield self.notice
        yield self.foot_bar

    def on_mount(self) -> None:
        if threading.current_thread() is threading.main_thread():
            # SIGHUP keeps its default: a handler can hang writing to a terminal that is gone.
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self.call_later, self._quit, True)
        self._resumable = self._load_state(last_session)
        self.workspace.listen("session", self._save_session)
        self.update_top_bar()
        self.call_after_refresh(self._start)

    def _start(self) -> None:
        if self._unplaced:
            self.jobs.start("guess", self._place, lambda found: self._open_first(*found), self._cannot_start)
        else:
            self.show_lab(self.workspace.session.lab)

    def _place(self, _: Progress) -> tuple[str, Request]:
        from whyso.workspace.starting import place  # slow to import, so it is done in the worker

        return place(self._unplaced)

    def _open_first(self, lab: str, request: Request) -> None:
        self.workspace.choose(lab, request)  # so that it follows into other labs while it is still being read
        self.show_lab(lab, request)

    def _cannot_start(self, error: UserError) -> None:
        from whyso.workspace.starting import NeedsData, with_files

        self.cover(self.workspace.session.lab, Notice("Nothing is open", str(error)))
        if isinstance(error, NeedsData):
            lab, asked = error.lab, error.request
            picker = FilePicker(self.jobs, lab, title=f"Find the data: {error}")
            self.ask(picker, lambda pick: self._open_first(lab, with_files(asked, pick[1])))

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*super().get_line_filters(), *self._ascii]

    @property
    def lab(self) -> Lab | None:
        """The lab in view, once its code has loaded."""
        return self.labs.get(self.workspace.session.lab)

    def show_lab(self, name: str, request: Request | None = None) -> None:
        if (leaving := self.lab) and leaving.display:
            leaving.last_focus = self.screen_stack[0].focused
        self.screen_stack[0].set_focus(None)
        self.workspace.session.lab = name
        if (notice := self._notices.get(SLOTS[name])) and notice.reason:  # there may be another file by now
            del self._notices[SLOTS[name]]
        self._lay_out()
        self.update_top_bar()
        if name in self.labs:
            self._enter(self.labs[name], request)
        else:
            path = f"whyso.tui.labs.{name}.lab:{name.title()}Lab"
            self.jobs.start(
                "import",
                lambda _: pkgutil.resolve_name(path),
                lambda lab_class: self.call_next(self._add_lab, lab_class(self.workspace), request),
                self.show_error,
            )

    def cover(self, lab: str, notice: Notice | None) -> None:
        before = self._notices.pop(SLOTS[lab], None)
        if notice:
            self._notices[SLOTS[lab]] = notice
        if (before or notice) and SLOTS[lab] == SLOTS[self.workspace.session.lab]:
            self._lay_out()
            self._restore_focus()

    def is_covered(self, lab: str) -> bool:
        return SLOTS[lab] in self._notices

    def update_top_bar(self) -> None:
        name, caption = self.workspace.session.lab, self.lab.caption if self.lab else ""
        sample = self.workspace.request(name).sample
        self.top_bar.show(name, caption, made_up=sample is not None and caption.startswith(sample.name))

    def open_files(self) -> list[Path]:
        requests = self.workspace.session.requests.values()
        return [Path(split_label(file)[1]) for each in requests for file in (*each.files, *each.tests)]

    @property
    def waiting(self) -> bool:
        # When a dialog closes, Textual gives the focus to the lab that was left, until the next has loaded.
        around = self.focused.ancestors if self.focused else ()
        return super().waiting or any(lab in around for lab in self.labs.values() if lab is not self.lab)

    def prepare_for(self, key: str) -> None:
        super().prepare_for(key)
        if key in SENDING_KEYS and self.lab and len(self.screen_stack) == 1:
            self.jobs.require_done(self.lab.opening_job)
            if self.notice.display:
                raise UserError("this lab has no file open, so there is nothing to save")

    def action_lab(self, name: str) -> None:
        self.show_lab(name)

    def action_next_lab(self) -> None:
        self.show_lab(LABS[(LABS.index(self.workspace.session.lab) + 1) % len(LABS)])

    def action_open(self) -> None:
        self.ask(FilePicker(self.jobs, self.workspace.session.lab, resume=self._resumable), self._picked)

    def action_options(self) -> None:
        if (lab := self.lab) and lab.request:
            edit_options(self, lab.NAME, lab.request, lab.open)

    def action_keys(self) -> None:
        marks = self.lab.MARKS if self.lab else ()
        self.ask(TextDialog("Keys", partial(help_lines, self.actions(), marks)))

    def action_palette(self) -> None:
        choices = [Choice(action, action.phrase, key_name(action.binding)) for action in self.actions()]
        self.ask(
            Chooser("Every action", choices),
            lambda it: self.call_later(self.run_action, it.binding.action, it.node),
        )

    def action_share(self) -> None:
        focused = self.focused
        pane = focused if isinstance(focused, Pane) else getattr(focused, "result_pane", None)
        if pane is not None:
            share_pane(self, pane)

    def action_choose_theme(self) -> None:
        def choose(name: str) -> None:
            self.theme = "terminal" if self.no_color else name
            self.save("the theme", partial(THEME.save, name))

        self.ask(
            Chooser("Theme", [Choice(name, name, about) for name, about in themes.ABOUT.items()]), choose
        )

    def action_help_quit(self) -> None:
        self.notify("ctrl+q quits.")

    async def action_quit(self) -> None:
        self._quit(insist=isinstance(self.screen, QuitDialog))

    def _quit(self, insist: bool) -> None:
        if self.workspace.session.requests or self.workspace.session.state:
            self._save_session()
        self.quit_when_saved(insist)

    async def _add_lab(self, lab: Lab, request: Request | None) -> None:
        await self.stage.mount(lab)
        self.labs[lab.NAME] = lab
        self._lay_out()
        if lab is self.lab:
            self._enter(lab, request)

    def _lay_out(self) -> None:
        notice = self._notices.get(SLOTS[self.workspace.session.lab])
        for lab in self.labs.values():
            lab.display = lab is self.lab and not notice
        self.notice.display = self.notice.can_focus = bool(notice)
        if notice:
            self.notice.present(notice)

    def _enter(self, lab: Lab, request: Request | None) -> None:
        if request:
            if request.files == self.workspace.request(lab.NAME).files:
                self.workspace.keep(lab.NAME)
            lab.open(request)
            if request is self._last_pick and self.has_held_keys:  # they were typed ahead, for this file
                self.wait_for(lab.opening_job)
        lab.shown()
        self.call_later(self.show_deferred)
        self._restore_focus()

    def _restore_focus(self) -> None:
        screen, last = self.screen_stack[0], self.lab.last_focus if self.lab else None
        chain = screen.focus_chain
        screen.set_focus(last if last in chain else next(iter(chain), None))

    def _open_sample(self) -> None:
        name = self.workspace.session.lab
        self.workspace.choose(name, sample_request(name), for_now=True)
        self.show_lab(name)

    def _picked(self, pick: Pick) -> None:
        if isinstance(pick, Session):
            self._resume(pick)
        else:
            self._last_pick = pick[1]
            self.show_lab(*pick)

    def _resume(self, session: Session) -> None:
        self.jobs.cancel_all()
        self.labs.clear()
        self._notices.clear()
        self.stage.remove_children(Lab)
        self.workspace, self._resumable = Workspace(session), None
        self.workspace.listen("session", self._save_session)
        self.show_lab(session.lab)

    def actions(self) -> list[Action]:
        actions = []
        if self.notice.display:
            actions += actions_of(self.notice, self.notice.label)
        elif lab := self.lab:
            actions += actions_of(lab, f"{lab.NAME.title()} lab")
            for widget in lab.query("*"):
                actions += actions_of(widget, getattr(widget, "label", "") or f"{lab.NAME.title()} lab")
        return [each for each in actions if each.applies] + actions_of(self, "Everywhere")

    def _load_state(self, load: Callable[[], T]) -> T | None:
        """State that cannot be read costs a warning, and the app starts without it."""
        try:
            return load()
        except UserError as error:
            self.notify(str(error), severity="warning")
            return None

    def _save_session(self) -> None:
        self.save("the session", partial(SESSION.save, self.workspace.session.to_json()))
