import re

from tests.support.game import Game, cli, faction


def test_no_strategy_runs_away_with_it_and_the_hoarder_loses(tmp_path):
    cli("new", tmp_path, "--full-game")
    game = Game(tmp_path)
    even = dict.fromkeys(("Insight", "Politics", "Espionage", "Production", "Military"), 10)
    game.gm(Factions=[faction(name, 20, **even) for name in "ABCDEFG"])
    wins = {
        name: int(share) for name, share in re.findall(r"(?m)^  (\D+?) +(\d+)%", game.do("simulate", "--arcs", 420))
    }
    assert wins.pop("hoarder") < 10
    assert len(wins) == 6 and all(10 <= share <= 35 for share in wins.values()), wins
