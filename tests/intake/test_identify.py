"""Who is speaking, as a table."""

import pytest

from processor.campaign.records import Delegate, Shown
from processor.campaign.team import Team
from processor.intake.identify import RULES, People, Source, identify


def team(id, *delegates):
    return Team(id, {name: Delegate(name, id, (name,), email, **more) for name, email, more in delegates})


# Addresses are cut short, since only their sameness matters.
TEAMS = (
    team(
        "Ash",
        ("mute", "", {}),
        ("ann", "Ann@", {"other_addresses": ("ann.work@", "bo@", "gm@")}),
        ("al", "al@", {}),
        ("gone", "gone@", {"left": True}),
        ("mover", "mover@", {"left": True}),
        ("his", "couple@", {}),
    ),
    team("Birch", ("bo", "bo@", {}), ("moved", "mover@", {}), ("hers", "couple@", {}), ("host", "host@", {})),
    team("Cedar", ("cy", "cy@", {})),
    team("Dune", ("dot", "", {})),
)
PEOPLE = People(
    {each.id: each for each in TEAMS},
    active={"Ash", "Birch", "Dune"},
    gm={"gm@", "host@"},
    invited={"new@"},
    mailbox="gm@",
)


def code(delegate, faction="Ash"):
    return {"sign": Shown(faction, delegate, 1)}


def home(*holders, faction="Ash"):
    return {"sign": Shown(faction, None, 1, holders=holders)}


GMS = {"gms_sign": Shown("", "GM", 1)}
LATER, MACHINE, VOUCHED = {"has_later_sign": True}, {"is_from_a_machine": True}, {"is_vouched_for": True}

# The sender (None for a file), what it bears, and then the rule, the role and the delegates.
ONE_RULE = {
    "a later copy's workbook": ("zed@", LATER, "later_copy nobody"),
    "a stranger's robot": ("zed@", MACHINE, "machine nobody"),
    "a player with no code": ("ann@", {}, "no_code delegate ann"),
    "no code, from a confirmed address": ("ann.work@", {}, "no_code delegate ann"),
    "no code, from an address that two share": ("couple@", {}, "no_code delegate his hers"),
    "the GM": ("gm@", {}, "from_the_gm nobody"),
    "the GM with their code": ("gm@", GMS | {"recipients": ["host@", "gm@"]}, "gm gm"),
    "the GM writes to another GM": ("gm@", GMS | {"recipients": ["host@"]}, "gm_to_others nobody"),
    "an invitee": ("new@", {"invitation": "new@"}, "invitee invitee"),
    "a stranger with an invitation": ("zed@", {"invitation": "new@"}, "invitee_elsewhere maybe_invitee"),
    "an invitee with no code": ("new@", {}, "invitee_no_code maybe_invitee"),
    "an invitation that has been used": ("gone@", {"invitation": "gone@"}, "stranger nobody"),
    "the GM writes to a player": ("gm@", GMS | {"recipients": ["gm@", "ann@"]}, "gm_to_others nobody"),
    "a player with the GM's code": ("ann@", GMS, "not_the_gm nobody"),
    "a stranger with the GM's code": ("zed@", GMS, "gms_code maybe_gm"),
    "a stranger": ("zed@", {}, "stranger nobody"),
    "a blank sender is not whoever has no address": ("", {}, "stranger nobody"),
    "a file with no stamp": (None, {}, "stranger nobody"),
    "a leaver with no code": ("gone@", {}, "stranger nobody"),
    "an inactive player with no code": ("cy@", {}, "stranger nobody"),
    "an inactive faction's file": (None, home("cy", faction="Cedar"), "inactive nobody"),
    "a leaver's own code": ("gone@", code("gone"), "has_left nobody"),
    "code and address agree": ("ann@", code("ann"), "own_address delegate ann"),
    "a confirmed address": ("ann.work@", code("ann"), "own_address delegate ann"),
    "their own workbook in the inbox": (None, code("ann"), "own_file delegate ann"),
    "a delegate mails the home workbook": ("al@", home("ann", "al"), "home_copy delegate al"),
    "a newcomer mails the home workbook": ("al@", home("ann"), "home_copy delegate al"),
    "a rival with the code": ("bo@", code("al"), "outsider nobody"),
    "a rival with the home workbook": ("bo@", home("ann"), "outsider nobody"),
    "a leaver with a colleague's code": ("gone@", code("ann"), "outsider nobody"),
    "a leaver with the home workbook": ("gone@", home("ann", "gone"), "outsider nobody"),
    "an inactive rival with the code": ("cy@", code("ann"), "outsider nobody"),
    "a copy that a leaver could have taken": (None, home("ann", "gone"), "leavers_copy nobody"),
    "a copy of the home workbook": (None, home("ann", "al"), "factions_file faction"),
    "a stranger with the code": ("zed@", code("al"), "other_address held al"),
    "a blank sender with the code": ("", code("al"), "other_address held al"),
    "a colleague with the code": ("al@", code("ann"), "other_address held ann"),
    "the first with an address is asked": ("zed@", home("gone", "al"), "other_address held ann"),
    "its owner has no address": ("zed@", code("mute"), "nobody_to_ask nobody"),
    "its faction has no address": ("zed@", home("dot", faction="Dune"), "nobody_to_ask nobody"),
}
TWO_RULES = {
    "a later copy, before a machine": ("ann@", LATER | MACHINE, "later_copy nobody"),
    "a later copy, before its player": ("ann@", LATER, "later_copy nobody"),
    "an out-of-office with the code": ("ann@", code("ann") | MACHINE, "machine nobody"),
    "an out-of-office with no code": ("ann@", MACHINE, "machine nobody"),
    "the GM's robot": ("gm@", MACHINE, "machine nobody"),
    "a GM who plays, with no code": ("host@", {}, "no_code delegate host"),
    "a GM who plays, with their code": ("host@", code("host", "Birch"), "own_address delegate host"),
    "a GM who plays, with the GM's code": ("host@", GMS, "gm gm"),
    "Bourse's own mail to the GM": ("gm@", GMS | MACHINE, "machine nobody"),
    "a confirmed address with the GM's code": ("ann.work@", GMS, "not_the_gm nobody"),
    "a leaver with the GM's code": ("gone@", GMS, "not_the_gm nobody"),
    "a GM who plays, with a rival's code": ("host@", code("ann"), "outsider nobody"),
    "the GM's address is never a confirmed one": ("gm@", code("ann"), "other_address held ann"),
    "the People tab outranks a confirmation": ("bo@", code("ann"), "outsider nobody"),
    "inactive, though code and address agree": ("cy@", code("cy", "Cedar"), "inactive nobody"),
    "inactive, before a rival": ("bo@", code("cy", "Cedar"), "inactive nobody"),
    "a leaver's code, from a colleague": ("ann@", code("gone"), "has_left nobody"),
    "a leaver's own file, though vouched for": (None, code("gone") | VOUCHED, "has_left nobody"),
    "one who changed sides, with their old code": ("mover@", code("mover"), "has_left nobody"),
    "one who changed sides, with their new code": ("mover@", code("moved", "Birch"), "own_address delegate moved"),
    "one who changed sides, with no code": ("mover@", {}, "no_code delegate moved"),
    "the code says which of a couple": ("couple@", code("hers", "Birch"), "own_address delegate hers"),
    "the stamp says which of a couple": ("couple@", home("bo", faction="Birch"), "home_copy delegate hers"),
    "both a colleague and a rival": ("couple@", code("ann"), "other_address held ann"),
    "a leaver's copy, mailed by a delegate": ("al@", home("al", "gone"), "home_copy delegate al"),
    "a leaver's copy, vouched for": (None, home("ann", "gone") | VOUCHED, "factions_file faction"),
}
TABLE = ONE_RULE | TWO_RULES


@pytest.mark.parametrize(("sender", "bears", "expected"), TABLE.values(), ids=TABLE)
def test_who_is_speaking(sender, bears, expected):
    who = identify(Source(PEOPLE, sender, **bears))
    assert [who.rule, who.role, *(each.id for each in who.delegates)] == expected.split()


def test_every_rule_has_a_row():
    assert {expected.split()[0] for _, _, expected in ONE_RULE.values()} == {rule.name for rule in RULES}
