"""The GM's English, with no campaign folder."""

import pytest
from msgspec.structs import replace

from processor.forms.english.gm_reading import read_gms_reply
from processor.forms.english.queries import is_a_question
from processor.forms.english.scanning import Scanner
from processor.forms.english.situation import Situation
from processor.forms.lines import LineReader
from processor.forms.roster import Member
from processor.forms.schema import COMMANDS, ENTRIES
from processor.forms.sentences import gms_sentence
from processor.forms.terms import Directory
from processor.rules.catalogue import Catalogue, Track
from tests.support.english import CAST, FACTIONS
from tests.support.lines import RULES

MEMBERS = [Member(name, name, (name,), 1, 0) for name in FACTIONS]
READER = LineReader(Directory(RULES, replace(CAST, catalogue=Catalogue(tracks=(Track("Renown"),))), MEMBERS), "")


def read(text, is_to_a_player=False):
    return read_gms_reply(text, Scanner(READER, Situation(1, rulings=["Ines Varga"])), is_to_a_player)


def understood(text, is_to_a_player=False):
    reply = read(text, is_to_a_player)
    said = [("" if each.is_sure else "? ") + gms_sentence(each.kind, each.cells) for each in reply.commands]
    return said + ["not taken"] * len(reply.misread)


@pytest.mark.parametrize("kind", [*ENTRIES, *COMMANDS])
@pytest.mark.parametrize("names", [("Ash", "Birch"), ("Three Rivers Bank", "O’Neil & Co")])
def test_every_sentence_reads_back_as_it_is_printed(kind, names):
    form = (ENTRIES | COMMANDS)[kind]
    stand_ins = {"(champion)": "Brass Ida", "(merchant)": "Mara Voss", "(track)": "Renown", "(name)": "Ines Varga"}
    cells = {header: stand_ins.get(text, text) for header, text in form.example.items()}
    cells |= {header: name for header, name in zip(("Faction", "With"), names, strict=True) if header in cells}
    if kind in ENTRIES:
        cells |= {"Week": "7"} | ({} if "Note" in form.cells else {"Reason": "You did not pay: so it goes.\nAlas."})
    (command,) = read(gms_sentence(kind, cells)).commands
    assert (command.kind, command.cells, command.is_sure) == (kind, cells, True)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("wealth Birch -5: Your sheds burned.", ["wealth Birch -5: Your sheds burned."]),
        ("Hi! Wealth birch −5 please", ["wealth Birch -5"]),
        ("wealth Birch minus 5", ["wealth Birch -5"]),
        ("wealth Birch +2,50", ["wealth Birch 2.5"]),
        ("wealth Birch - 5", ["? wealth Birch -5"]),
        ("wealth Birch-5", ["? wealth Birch -5"]),
        ("wealth Brich 5", ["? wealth Birch 5"]),
        ("wealth Birch 5?", ["? wealth Birch 5"]),
        ("wealth Birch 5\nno wait, wealth Birch 6", ["? wealth Birch 5", "wealth Birch 6"]),
        ("wealth Birch", ["not taken"]),
        ("wealth Birch 1.005", ["not taken"]),
        ("Birch loses 5", ["not taken"]),
        ("war between Ash and Ash", ["not taken"]),
        ("war between Red and Birch", ["not taken"]),
        ("War between Heron and Birch.\n\nThanks,\nSam", ["war between Red Heron House and Birch"]),
        ("tell Birch and Cedar: Run!", ["tell Birch: Run!", "tell Cedar: Run!"]),
        ("announce that the fair is off", ["? announce: the fair is off"]),
        ("anounce: The fair is off.", ["? announce: The fair is off."]),
        ("announce: The fair\nis off", ["? announce: The fair is off"]),
        ("Please run the week, thanks", ["run"]),
        ("don't run yet", []),
        ("I'll run it by Bo", ["? run"]),
        ("move the deadline to Sunday 6pm please", ["deadline Sunday 6pm"]),
        ("deadline 2027-03-09 18:00.", ["deadline 2027-03-09 18:00"]),
        ("withdraw 1 and 3", ["withdraw 1", "withdraw 3"]),
        ("approve Ines", ["approve Ines Varga"]),
        ("Thanks!", []),
        ("wealth Ash 5 next week", ["wealth Ash 5 in week 2"]),
        ("theft 10 from Ash to Birch", ["theft 10 from Ash by Birch"]),
        ("wealth Cedar -5\nActually scratch that\nwealth Cedar -3", ["wealth Cedar -3", "not taken"]),
        ("withdraw wealth Birch 5", ["not taken"]),
        ("price Politics +50%", ["not taken"]),
        ("refuse Mara: changed my mind", ["not taken"]),
        ("extend the deadline by 2 days", []),
        ("deadline Sunday 7 March 2027, 18:00", ["deadline Sunday 7 March 2027, 18:00"]),
        (
            "tell Ash: You found it.\n\nIt is under the third pier.",
            ["? tell Ash: You found it.\n¶ It is under the third pier."],
        ),
    ],
)
def test_what_is_taken_asked_and_not_taken(text, meant):
    assert understood(text) == meant


@pytest.mark.parametrize(
    "text",
    [
        "Yes",
        "No.",
        "Yes, you may.\n\nWar is not allowed until week 3.\nCheers, Sam",
        "Run it by Birch first.",
        "The deadline is Friday 18:00.",
        "Pause for thought, and then ask again.",
        "Done!",
        "Confirm it with Bo.",
        "Check your report.",
        "Cancel line 1.",
    ],
)
def test_plain_words_to_a_player_are_no_command(text):
    reply = read(text, is_to_a_player=True)
    assert (reply.answer, reply.is_answer_sure, reply.commands, reply.misread) == (text, True, [], [])


@pytest.mark.parametrize(
    ("text", "answer", "is_sure", "meant"),
    [
        ("pause", "", True, ["pause"]),
        ("Here you are.\nwealth Ash 5", "Here you are.", True, ["wealth Ash 5"]),
        ("No.\ntell Brich: Ash is plotting.", "No.", True, ["? tell Birch: Ash is plotting."]),
        ("No.\ntell the lot of them: Ash is plotting.", "No.", True, ["not taken"]),
        ("No. tell Birch: Ash is plotting.", "No. tell Birch: Ash is plotting.", False, []),
        ("tell Birch: Watch Ash.\n\nThey have a spy.", "They have a spy.", False, ["? tell Birch: Watch Ash."]),
        ("No.\n\nPS tell Birch: Ash is plotting.", "No.", True, ["tell Birch: Ash is plotting."]),
        ("No.\n\nBirch: your spy is safe.", "No.\n\nBirch: your spy is safe.", False, []),
        ("Hm.\n\nBirch -5 for cheating", "Hm.\n\nBirch -5 for cheating", False, []),
        ("It costs.\nWealth Ash -5.\nStill keen?", "It costs.\nStill keen?", False, ["? wealth Ash -5"]),
    ],
)
def test_what_may_be_for_another_reaches_no_player_unasked(text, answer, is_sure, meant):
    reply = read(text, is_to_a_player=True)
    assert (reply.answer, reply.is_answer_sure, understood(text, True)) == (answer, is_sure, meant)


def test_a_question_is_told_from_other_talk():
    questions = ["How do loans work?", "Hi Sam, can we swap merchants", "Is Pike for hire?)"]
    talk = ["Hi Sam, how are you?", "Thanks!", "Race you to the pub", "?", "Received this in error?"]
    assert [each for each in questions + talk if is_a_question(each)] == questions
