from whyso.options import Options
from whyso.progress import Progress
from whyso.reading.opening import open_table
from whyso.reading.request import Request
from whyso.workspace.edits import Cut, Grow
from whyso.workspace.history import History, TreeVersion
from whyso.workspace.session import Session
from whyso.workspace.tree_files import experiment_of
from whyso.workspace.workspace import Workspace


def visit(workspace, lab, *edits):
    request = workspace.tree_request(lab)
    if workspace.table(lab) is None:
        workspace.set_table(request, open_table(request))
    if workspace.history(lab) is None:
        experiment = experiment_of(workspace.table(lab), request)
        workspace.set_history(request, History(experiment, TreeVersion.start(experiment)))
        edits = Grow(), *edits
    history = workspace.history(lab)
    for edit in edits:
        history.push(history.now.after(edit, history.experiment, Progress()))
    return history


def test_each_lab_has_its_sample_until_a_table_is_chosen():
    workspace = Workspace()
    weather = visit(workspace, "tree")
    assert visit(workspace, "bias").tree.rows[0] == 80
    assert workspace.history("tree") is weather and workspace.table("data") is workspace.table("tree")
    workspace.share_tree("bias")
    assert workspace.history("tree").tree.rows[0] == 80


def test_an_audit_holds_rows_out_for_itself_unless_the_tree_is_hand_grown():
    workspace = Workspace()
    workspace.choose("tree", Request.of(["weather-nominal"]))
    whole = visit(workspace, "tree")
    assert visit(workspace, "bias").tree.rows[0] == 10
    assert workspace.history("tree") is whole and workspace.request("tree").settings == {}
    visit(workspace, "tree", Cut(()))
    assert workspace.history("bias") is whole


def files_of(workspace):
    return [workspace.request(lab).files[0] for lab in ("bias", "text", "ratings")]


def test_the_file_opened_last_follows_with_the_options_that_hold_anywhere():
    workspace = Workspace()
    workspace.choose(
        "text", Request.of(["a.csv"], Options(delimiter=";", target="y", group="g", ignore=("x",)))
    )
    assert workspace.request("bias") == Request(("a.csv",), Options(delimiter=";", target="y"))
    assert workspace.request("ratings") == Request(("a.csv",), Options(delimiter=";"))


def test_only_what_a_lab_took_unasked_gives_way_to_the_next_file():
    workspace = Workspace()
    workspace.choose("ratings", workspace.request("ratings").with_settings(k=10))
    workspace.choose("text", Request.of(["a.csv"]))
    assert files_of(workspace) == ["a.csv"] * 3
    workspace.choose("ratings", workspace.request("ratings"))
    workspace.choose("tree", Request.of(["b.csv"]))
    assert files_of(workspace) == ["b.csv", "a.csv", "b.csv"]
    workspace.keep("ratings")
    workspace.choose("tree", Request.of(["c.csv"]))
    assert files_of(Workspace(Session.from_json(workspace.session.to_json())))[2].endswith("b.csv")
