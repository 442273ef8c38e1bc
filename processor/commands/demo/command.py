"""bourse demo"""

import io
import tomllib
from contextlib import redirect_stdout
from importlib.resources import files
from random import Random

from processor import console
from processor.campaign.folder import Folder
from processor.commands.check import check
from processor.commands.demo.players import play_week
from processor.commands.demo.typist import type_into
from processor.commands.new import create
from processor.commands.run import Options, run
from processor.commands.screens import show
from processor.commands.start import start
from processor.problems import Refusal


def demo(folder: Folder) -> int:
    world = tomllib.loads(files("processor.sheets_schema").joinpath("demo.toml").read_text("utf-8"))
    create(folder, world["settings"], full_game=True)
    type_into(folder.root / "gm.xlsx", world["gm"])
    console.heading(f"Playing {world['settings']['name']} in {folder.root}")
    played = len(world["week"]) - 1
    for week, script in enumerate(world["week"], start=1):
        with redirect_stdout(io.StringIO()) as said:
            if week > 1:
                check(folder, notify=False, fetch=False, answers={})  # which tells rivals of the week's hires
            code = run(folder, Options(week - 1)) if week > 1 else start(folder)
        if code:
            raise Refusal(said.getvalue())
        play_week(folder, world["players"], script, Random(week))
        console.say(f"  Week {week}: orders written" + (" and played." if week <= played else ", and waiting for you."))
    with redirect_stdout(io.StringIO()):
        check(folder, notify=True, fetch=False, answers={})
    show("demo", folder=folder, played=played, receipt=next(folder.outbox.glob("notices/*/*-bram-*.eml")))
    return console.DONE
