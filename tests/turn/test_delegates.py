"""Each delegate's own workbook, through the real commands: whom it speaks for, and what they are told."""

import os
from email.message import EmailMessage

import pytest
from openpyxl.styles import Font

from tests.support.game import Game, editing, faction, give, person, reply, saved


def mail_in(game, sender, files, minute=0):
    mail = EmailMessage()
    mail["From"], mail["Subject"] = f"{sender.lower()}@example.org", "Re: The Bourse, week 1"
    mail["Date"] = f"Fri, 1 Jan 2021 10:{minute:02}:00 +0000"
    for name, content in files.items():
        mail.add_attachment(content, "application", "octet-stream", filename=name)
    (game.root / "inbox" / f"{sender}-{minute}.eml").write_bytes(mail.as_bytes())


def taken_out(path):
    content = path.read_bytes()
    path.unlink()
    return content


def moves_to_birch(game, name):
    game.retype("GM", "People", {"Name": name}, Faction="Birch")


@pytest.mark.parametrize("checked", [False, True])
def test_a_colleagues_note_erases_no_order(game, checked):
    for name, row in {"Cy": give(8, "Ash", Cy="Yes"), "Di": give("8,0", "ash", Di="y")}.items():
        game.sends(name, row)
        if checked:
            game.do("check")
    game.sends("Ed", {"Order": "Note to GM", "Note": "Away next week."})
    game.do("run")
    assert [status for _, status in game.played("Cedar")] == ["done", "done"]
    votes = [(row.get("Cy"), row.get("Di")) for row in game.rows("Cedar", "Orders week 1")]
    assert votes == [("Yes", "y"), (None, None)]


def test_a_vote_under_anothers_name_is_not_counted_and_its_writer_is_told(game):
    game.sends("Cy", give(30, "Ash", Cy="No"))
    game.sends("Di", give(30, "Ash", Cy="Yes", Di="Yes"))
    game.do("check", "--notify")
    assert "Cy’s vote was changed in Di’s workbook" in game.told("Di")
    game.do("run")
    assert game.played("Cedar") == [("Give 30 to Ash", "outvoted")]


def test_a_deleted_standing_order_stays_deleted(game):
    game.orders("Cedar", give(3, "Ash", Repeat="Yes", Cy="Yes", Di="Yes"))
    game.run()
    for name in ("Cy", "Di"):
        with editing(game.sends(name)) as workbook:
            workbook[f"Orders week {game.week}"].delete_rows(4)
        game.sends("Ed")
        game.run()
        assert game.played("Cedar") == [("Give 3 to Ash", "outvoted")]
    game.run()
    assert game.played("Cedar") == []


@pytest.mark.parametrize("checked", [False, True])
def test_a_correction_wins_however_the_files_are_saved(game, checked):
    original = taken_out(game.sends("Ann", give(30, "Birch")))
    os.utime(game.sends("Ann", give(3, "Birch")), (1e9, 1e9))
    if checked:
        game.do("check")
    reply(game, "Ash", "z.xlsx", original)
    assert ("is older than" in game.do("run")) == checked
    assert game.played("Ash") == [("Give 3 to Birch", "done")]


def test_terms_changed_at_home_do_not_keep_the_votes_that_were_sent(game):
    for name in ("Cy", "Di"):
        game.sends(name, give(3, "Ash", **{name: "Yes"}))
    game.do("check")
    game.retype("Cedar", "Orders week 1", {"Amount": 3}, Amount=30)
    assert "Di must vote on it again" in game.do("check")
    game.do("run")
    assert game.played("Cedar") == [("Give 30 to Ash", "outvoted")]


def test_a_delegate_is_told_of_what_was_done_in_their_name(game):
    game.sends("Cy", give(3, "Ash"))
    game.do("check")
    game.retype("Cedar", "Orders week 1", {"Amount": 3}, Order="Pass", Amount=None, With=None)
    game.orders("Cedar", give(1, "Birch", Di="Yes", Ed="Yes"))
    game.do("check", "--notify")
    assert "Withdrew: Give 3 to Ash" in game.told("Cy")
    assert "Di’s vote is Yes on: Give 1 to Birch" in game.told("Di")
    assert "Di’s vote is Yes on: Give 1 to Birch" not in game.told("Cy")
    game.orders("Cedar", give(2, "Birch", Ed="No"))
    game.do("run")
    assert "Ed’s vote is No" in game.told("Ed", "week-001")
    assert "Ed’s vote is Yes" not in game.told("Ed", "week-001")  # the notice has told of that
    history = game.cells("Cedar", "History")
    assert "Cy\nTheir workbook\n1\nAdded: Give 3 to Ash" in history


def test_a_copy_of_the_home_workbook_is_the_delegates_who_mailed_it(game):
    game.orders(copy := game.returned("Cedar", "copy.xlsx"), give(9, "Ash", Cy="Yes", Di="Yes"))
    mail_in(game, "Di", {"orders.xlsx": taken_out(copy), "logo.png": b"picture"})
    assert "logo" not in game.do("run")
    assert game.report("Cedar")["lines"][0]["votes"] == {"Di": "Yes"}
    assert not list((game.root / "inbox").iterdir())


def test_sources_are_archived_as_they_came_and_one_sent_again_changes_nothing(game):
    sent = game.sends("Ann", give(5, "Birch")).read_bytes()
    game.do("check")
    assert sent in [path.read_bytes() for path in game.root.glob("archive/week-001/returned/*")]
    game.retype("Ash", "Orders week 1", {"Amount": 5}, Order=None, Amount=None, With=None)
    game.do("check")
    reply(game, "Ash", "again.xlsx", sent)
    game.sends("Ann", {"Order": "Pass"}, content=sent)
    game.do("run")
    assert game.played("Ash") == [("Pass", "done")]


def test_the_home_workbook_shows_the_books_order_and_keeps_its_margins(game):
    game.orders("Ash", give(1, "Birch"), give(2, "Birch"), give(3, "Cedar"))
    with editing(game.book("Ash")) as workbook:
        workbook.active["L6"] = "ask Cy"
        workbook.active.merge_cells("D4:D5")
    game.do("check")
    game.settings(deadline="soon")
    game.gm(People=[person("Al", "Ash", Votes="No")])
    game.do("check")
    with editing(game.sends("Al")) as workbook:
        workbook.active.unmerge_cells("D4:D5")
        workbook.active["D5"] = "Birch"
        workbook.active.delete_rows(4)
    game.do("check")
    assert [(row["Amount"], row["With"]) for row in game.rows("Ash", "Orders week 1")] == [(2, "Birch"), (3, "Cedar")]
    with editing(game.book("Ash")) as workbook:
        assert (workbook.active["C6"].value, workbook.active["L6"].value) == (3, "ask Cy")
    game.do("run")
    assert game.wealth()["Ash"] == "47.00"


def test_a_workbook_gives_no_orders_for_a_week_that_it_was_not_issued_with(game):
    kept = game.mailed("Ann")
    game.run()
    with editing(game.sends("Ann", give(9, "Birch"), content=kept, week=1)) as workbook:
        workbook["Orders week 1"].title = "Orders week 2"
        workbook["Bourse"].append(["Week 2", "0"])
    assert "stale copy" in game.run()
    assert game.played("Ash") == []


@pytest.mark.parametrize("held", ["their own", "a broken one", "the home workbook", "the home workbook, by mail"])
def test_nothing_that_a_former_delegate_holds_gives_orders_or_stops_a_run(game, held):
    kept = game.book("Ash").read_bytes() if "home" in held else game.mailed("Ann")
    game.gm(People=[person("Al", "Ash")])
    game.do("check")
    moves_to_birch(game, "Ann")
    path = game.sends("Ann", give(30, "Birch"), content=kept)
    if "broken" in held:
        with editing(path) as workbook:
            workbook.active["K3"] = "Amount"
    if "mail" in held:
        mail_in(game, "Ann", {"ash.xlsx": taken_out(path)})
    assert "gives no orders" in game.run()
    assert game.played("Ash") == []
    assert not list((game.root / "inbox").iterdir())


def test_the_gm_can_vouch_for_a_copy_from_before_someone_left(game):
    game.orders(game.returned("Cedar", "copy.xlsx"), give(3, "Ash", Cy="Yes", Di="Yes"))
    moves_to_birch(game, "Ed")
    assert '--as-well "inbox/copy.xlsx"' in game.do("check")
    game.run("--as-well", "copy.xlsx")
    assert game.played("Cedar") == [("Give 3 to Ash", "done")]


def test_those_who_stay_need_not_wait_for_the_vote_of_those_who_left(game):
    game.sends("Cy", give(3, "Ash", Cy="Yes"), give(4, "Ash"))
    for name in ("Di", "Ed"):
        moves_to_birch(game, name)
    game.do("run")
    assert game.played("Cedar") == [("Give 3 to Ash", "done"), ("Give 4 to Ash", "outvoted")]


def test_a_delegate_with_a_new_name_or_address_keeps_their_workbook_and_their_vote(game):
    for name in ("Cy", "Di"):
        game.sends(name, give(3, "Ash", Repeat="Yes", **{name: "Yes"}))
    game.retype("GM", "People", {"Name": "Cy"}, Name="Cyril")
    game.retype("GM", "People", {"Name": "Di"}, Email="diana@example.org")
    assert "has left" not in game.run() + game.run()
    assert game.report("Cedar")["lines"][0]["votes"] == {"Cyril": "Yes", "Di": "Yes"}


def test_delegates_who_share_an_address_each_get_their_own_workbook(tmp_path):
    people = [person("Ann", "Ash"), person("Al", "Ash", Email="ann@example.org")]
    game = Game.new(tmp_path, [faction("Ash", 9), faction("Birch")], people)
    for (part,) in (mail.iter_attachments() for mail in game.mails("welcome")):
        name = part.get_filename().removeprefix("ash-week-1-").removesuffix(".xlsx").title()
        game.sends(name, give(1, "Birch", **{name: "Yes"}), content=part.get_content())
    game.do("run")
    assert game.played("Ash") == [("Give 1 to Birch", "done")]


@pytest.mark.parametrize(("slipped", "pasted"), [("Bo", "ann@example.org"), ("Ann", "Bo@Example.org")])
def test_a_rivals_address_is_a_mistake_and_gets_no_secrets_meanwhile(game, slipped, pasted):
    game.orders("Ash", give(1, "Cedar"))
    game.orders("Birch", give(2, "Cedar"))
    game.retype("GM", "People", {"Name": slipped}, Email=pasted)
    said = " ".join(game.do("check", "--notify", code=1).split())
    assert "tab People, cell B8: Email:" in said
    assert "is also on row 4, in another faction" in said
    assert not game.told("Ann") and not game.told("Bo")
    game.run(code=1)
    game.retype("GM", "People", {"Name": slipped}, Email=f"{slipped.lower()}@example.org")
    game.run()


@pytest.mark.parametrize(
    "row",
    [
        person("ann", "Birch"),
        person("Al", "Birch", Email="ann+birch@example.org"),
        person("Al", Email="ann@example.org"),
    ],
)
def test_one_person_may_play_two_factions_or_also_be_a_reader(game, row):
    game.gm(People=[row])
    game.run()


@pytest.mark.parametrize("own", [False, True])
def test_a_struck_line_is_withdrawn_and_a_hidden_one_counts_and_says_so(game, own):
    path = game.sends("Ann") if own else game.book("Ash")
    game.orders(path, give(30, "Birch"), give(2, "Birch"), give(7, "Cedar"))
    with editing(path) as workbook:
        for cell in (*workbook.active[4], workbook.active["C6"]):
            cell.font = Font(strike=True)
        workbook.active.row_dimensions[5].hidden = True
    game.do("check", "--notify", code=1)
    game.sends("Ann")
    game.do("run")
    hidden, half_struck = game.report("Ash")["lines"]
    assert game.wealth()["Ash"] == "50.00"
    assert "row is hidden" in hidden["why"]
    assert "Amount: this is struck through, but the Order is not" in half_struck["why"]


def test_a_formula_at_home_does_not_look_like_a_delegates_change(game):
    game.orders("Cedar", give("=Status!B2", "Ash", Cy="Yes", Di="Yes"))
    game.do("check", "--notify", code=1)
    game.sends("Cy", {"Order": "Pass"})
    game.do("run")
    assert [(line["status"], line["votes"]) for line in game.report("Cedar")["lines"]] == [
        ("mistake", {"Cy": "Yes", "Di": "Yes"}),
        ("done", {}),
    ]


@pytest.mark.parametrize("cure", ["told", "with it", "after it", "skipped"])
def test_what_cannot_be_read_stops_a_run_only_until_its_sender_knows_or_sends_better(game, cure):
    good = taken_out(game.sends("Cy", give(3, "Ash", Cy="Yes")))
    game.sends("Di", give(3, "Ash", Di="Yes"))
    game.sends("Ed", give(3, "Ash", Ed="Yes"))
    mail_in(game, "Cy", {"cedar.numbers": b"?"}, minute=5)
    assert "check" in game.run(code=1)
    if cure == "told":
        game.do("check", "--notify")
        assert "What Cy sent (cedar.numbers) cannot be read" in game.told("Cy")
    if cure == "with it":
        mail_in(game, "Cy", {"cedar.numbers": b"?", "cedar.xlsx": good}, minute=5)  # in place of the first mail
    if cure == "after it":
        mail_in(game, "Cy", {"cedar.xlsx": good}, minute=6)
    options = ["--skip", "Cedar"] if cure == "skipped" else []
    game.run(*options)
    assert game.played("Cedar") == [("Give 3 to Ash", "done")]
    assert all("What Cy sent" in game.text(page) for page in ("gm.html", "factions/cedar.html"))
    assert "Cy" not in game.run()


def test_no_mail_from_a_stranger_stops_a_run(game):
    mail_in(game, "Mallory", {"ash-week-1.xlsx": b"PK broken"})
    assert "from nobody who is playing" in game.run()


def test_a_strangers_mail_stops_no_run_even_with_a_real_workbook(game):
    with editing(path := game.sends("Ann")) as workbook:
        del workbook["Orders week 1"]
    mail_in(game, "Mallory", {"ash.xlsx": taken_out(path)})
    assert "came from mallory@example.org, and is held" in game.run()


@pytest.mark.parametrize("has_left", [False, True])
def test_a_colleagues_workbook_speaks_for_nobody_who_mails_it(game, has_left):
    blank = game.mailed("Cy")
    for name in ("Cy", "Ed"):
        game.sends(name, give(3, "Ash", **{name: "Yes"}))
    if has_left:
        moves_to_birch(game, "Di")
    mail_in(game, "Di", {"cedar.xlsx": taken_out(game.sends("Cy", give(9, "Birch", Cy="Yes"), content=blank))})
    game.do("check", "--notify")
    assert ("counts only if Cy confirms it" in game.told("Di")) != has_left
    game.run()
    assert game.played("Cedar") == [("Give 3 to Ash", "done")]


def test_two_mailed_workbooks_that_do_not_say_which_is_later_are_both_set_aside(game):
    files = {f"{amount}.xlsx": taken_out(saved(game.sends("Ann", give(amount, "Birch")), 5)) for amount in (1, 2)}
    mail_in(game, "Ann", files)
    assert "check" in game.run(code=1)
    game.do("check", "--notify")
    assert "cannot tell whether this replaces another copy" in game.told("Ann")
    game.run()
    assert game.played("Ash") == []
    assert not list((game.root / "inbox").iterdir())
