from tests.support.replies import post, written


def test_the_gm_is_told_of_a_leaver_though_a_readers_mail_is_heard_first(game):
    game.retype("GM", "People", {"Name": "Ed"}, Name=None, Email=None, Faction=None)
    post(game, written("Rex", "Hello", "Lovely newsletter this week."))
    assert "Ed has left" in game.do("check")
