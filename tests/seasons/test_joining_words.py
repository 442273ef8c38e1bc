"""Replies to an invitation, and the budget, with no campaign folder."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from processor.forms.cells import Unclear
from processor.forms.english.joining import join_sentence, people_in, read_invitees_reply
from processor.forms.english.vocabulary import vocabulary_of
from processor.forms.signup import Signup
from processor.rules.catalogue import BASE_STATS
from tests.support.english import READER

STATS = vocabulary_of(READER.directory, True).stats


def understood(text):
    reply = read_invitees_reply(text, STATS)
    if reply.join:
        return ("" if reply.is_sure else "? ") + join_sentence(reply.join)
    return reply.refusal or ("agrees" if reply.agrees else "")


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("join Salt Kings", "join Salt Kings"),
        ("JOIN Salt Kings: commerce 12, 8 insight, Mil=9", "join Salt Kings: Commerce 12, Insight 8, Military 9"),
        ("Hi Sam!\n\nSounds fun. I'd like to join as the Salt Kings, please.\n\nAnn", "join Salt Kings"),
        ("join Salt Kings with Commerce 12 and Insight 8", "join Salt Kings: Commerce 12, Insight 8"),
        ("join Salt Kings\nCommerce: 12\nInsight: 8", "join Salt Kings: Commerce 12, Insight 8"),
        ("join St. Ives & Co! Can't wait.", "join “St. Ives & Co”"),
        ("join “Smith, Sons: Commerce 9”", "join “Smith, Sons: Commerce 9”"),
        ("join The Military Wives", "join The Military Wives"),
        ("join 東の商会", "join 東の商会"),
        ("join Salt Kings?", "? join Salt Kings"),
        ("maybe join Salt Kings", "? join Salt Kings"),
        ("join Salt Kings: 12 10 10 9 9 10", "? join Salt Kings"),
        ("join Salt Kings: Comerce 12", "? join Salt Kings"),
        ("join Salt Kings\njoin Sea Wolves", "? join Sea Wolves"),
        ("I'll join later", ""),
        ("I'd love to join you guys!", ""),
        ("join", ""),
        ("No thanks", "no thanks"),
        ("Sorry, I can't join this time.", "no thanks"),
        ("Sorry, can't this time", "no thanks"),
        ("No.", "no"),
        ("Do I need Excel?\nNo, ignore that", ""),
        ("Count me out", "leave"),
        ("I can't join Salt Kings", ""),
        ("I'll join tonight", "? join tonight"),
        ("Bo says he will join Salt Kings", "? join Salt Kings"),
        ("Happy to join you! join Salt Kings lol", "join Salt Kings"),
        ("join Salt Kings\nbuy 2 Insight", "? join Salt Kings"),
        ("No idea what this is", ""),
        ("Yes!", "agrees"),
    ],
)
def test_what_a_reply_to_an_invitation_means(text, meant):
    assert understood(text) == meant


@pytest.mark.parametrize(
    ("text", "passed_on"),
    [
        ("Hi Sam!\njoin Salt Kings\nCheers, Ann", []),
        ("join The Very Salty Sea Kings", []),
        ("join Salt Kings! When does it start?", ["join Salt Kings! When does it start?"]),
        ("No thanks. Ring my dad on Sunday", ["No thanks. Ring my dad on Sunday"]),
        ("Sorry, I can't make it", []),
        ("Travelling around Spain during March", ["Travelling around Spain during March"]),
    ],
)
def test_what_else_an_invitee_writes_is_for_the_gm(text, passed_on):
    assert read_invitees_reply(text, STATS).for_the_gm == passed_on


def test_people_are_read_as_mail_programs_write_them():
    typed = '"Ann Lee" <ann@example.org>, bo@example.org and Cy cy@example.org<mailto:cy@example.org>. Thanks'
    assert [(each.name, each.email[:2]) for each in people_in(typed)] == [("Ann Lee", "an"), ("Bo", "bo"), ("Cy", "cy")]
    for typed in ("Ann", "ann@example.org and Bo", "ann@example"):
        with pytest.raises(Unclear):
            people_in(typed)


@settings(derandomize=True, max_examples=60)
@given(st.dictionaries(st.sampled_from(BASE_STATS), st.integers(0, 99)))
def test_what_would_do_is_within_the_budget(wanted):
    offer = Signup().nearest_to(wanted)
    stats = Signup().with_the_rest(offer)
    assert Signup().allows(offer) and offer.items() <= stats.items()
    assert sum(stats.values()) <= 60 and all(7 <= value <= 13 for value in stats.values())
    assert sum(stats.values()) == 60 or all(stats[stat] == 13 for stat in stats if stat not in offer)
