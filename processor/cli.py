"""Arguments and exit codes. Each command is imported only when it is called, so that --help is quick."""

import atexit
import gc
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from processor import console

if TYPE_CHECKING:
    from processor.campaign.folder import Folder

_DIRECTORY = click.Path(file_okay=False, path_type=Path)
_WEEK = click.IntRange(1, 100_000)


def _folder(_context: click.Context, _parameter: click.Parameter, path: Path) -> "Folder":
    from processor.campaign.folder import Folder

    return Folder(path)


def _campaign(default: str = ".") -> Callable[[Callable[..., int]], Callable[..., int]]:
    return click.argument("folder", metavar="[DIR]", type=_DIRECTORY, default=default, callback=_folder)


_fetch = click.option("--no-fetch", is_flag=True, help="Do not look in the mailbox for replies.")
_correction = click.option("--correction", multiple=True, metavar="FILE", help="This copy replaces the one before it.")
_as_well = click.option("--as-well", multiple=True, metavar="FILE", help="This copy counts beside the others.")
_Files = tuple[str, ...]


class _Bourse(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        from processor.errors import EXPECTED, as_refusal

        try:
            ctx.exit(super().invoke(ctx))
        except BrokenPipeError:
            raise  # the output was piped into something that has stopped reading, and click ends quietly
        except EXPECTED as error:
            refusal = as_refusal(error)
        console.bullets("Problems", refusal.problems, "red")
        click.secho(f"\n{refusal}", fg="red", err=True)
        ctx.exit(console.REFUSED)


@click.group(cls=_Bourse, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="bourse-pbem")
def bourse() -> None:
    """Runs a weekly faction game by mail and spreadsheet.

    \b
    To look around:  bourse demo
    To begin:        bourse new DIR --full-game, bourse setup DIR, bourse invite DIR ADDRESS...
    To let it run:   bourse auto DIR
    Or by hand:      bourse start DIR, and then every week bourse run DIR

    Workbooks are in DIR/orders. Put returned ones, and replies saved as .eml, in DIR/inbox. Reports go to
    DIR/reports, and mail to DIR/outbox. DIR is the current folder unless you name one.

    Exit codes: 0 done; 1 refused, or problems found; 2 wrong usage; 3 recorded, but not all delivered.
    """


@bourse.command(short_help="Make a sample campaign with a few weeks played.")
@_campaign("demo-campaign")
def demo(folder: "Folder") -> int:
    """Make a sample campaign (in ./demo-campaign unless you name a folder), and play a few weeks of it."""
    from processor.commands.demo.command import demo

    return demo(folder)


@bourse.command(short_help="Make campaign.toml and gm.xlsx for you to fill in.")
@click.argument("folder", metavar="DIR", type=_DIRECTORY, callback=_folder)
@click.option("--merchants-only", is_flag=True, help="Play the merchants' scenes alone, with no Commerce.")
@click.option("--full-game", is_flag=True, help="Add a ready set of actions, with Renown as the score.")
@click.option("--solo", is_flag=True, help="Start the full game at once, with you against factions that Bourse plays.")
@click.option("--from", "earlier", type=_DIRECTORY, metavar="DIR", help="Begin the next season of that campaign.")
def new(folder: "Folder", merchants_only: bool, full_game: bool, solo: bool, earlier: Path | None) -> int:
    """Make campaign.toml and gm.xlsx for you to fill in. It never overwrites."""
    from processor.commands import new

    if merchants_only + (full_game or solo) + bool(earlier) > 1:
        raise click.UsageError("Each of these options makes another kind of game, so give only one.")
    if earlier:
        return new.next_season(folder, earlier)
    return new.solo(folder) if solo else new.new(folder, merchants_only, full_game)


@bourse.command(short_help="Connect your mail, and set the schedule (optional).")
@_campaign()
def setup(folder: "Folder") -> int:
    """Connect your mail, Google Sheets and Discord, and set the schedule. All else works without this."""
    from processor.commands.setup.command import setup

    return setup(folder)


@bourse.command(short_help="Ask people to play. Each joins in one reply.")
@click.argument("folder", metavar="DIR", type=_DIRECTORY, callback=_folder)
@click.argument("people", nargs=-1, required=True)
def invite(folder: "Folder", people: tuple[str, ...]) -> int:
    """Mail each of these an invitation, at any time. Only those who are invited can join.

    For example: bourse invite . "Ann <ann@example.org>" bo@example.org
    """
    from processor.commands.invite import invite

    return invite(folder, people)


@bourse.command(short_help="Open week 1: workbooks, and a welcome for each faction.")
@_campaign()
def start(folder: "Folder") -> int:
    """Open week 1, with a workbook and a welcome for each faction.

    Later on, it issues again any workbook or tab that has gone missing.
    """
    from processor.commands.start import start

    return start(folder)


@bourse.command(short_help="See who is ready, and post feedback and new scenes.")
@_campaign()
@click.option("--notify", is_flag=True, help="Mail each faction what is new for it, or a reminder.")
@click.option("--play-here", is_flag=True, help="Go on with this folder, though a newer copy of it has been played.")
@_fetch
@_correction
@_as_well
def check(folder: "Folder", notify: bool, play_here: bool, no_fetch: bool, correction: _Files, as_well: _Files) -> int:
    """Take in what has arrived, write feedback beside each line, and post new scenes, messages and offers.

    It plays nothing and touches no dice, so use it as often as you like.
    """
    from processor.commands.check import check
    from processor.turn.collect import as_answers

    return check(folder, notify, not no_fetch, as_answers(correction, as_well), play_here)


@bourse.command(short_help="Type in orders that reached you some other way.")
@click.argument("folder", metavar="DIR", type=_DIRECTORY, callback=_folder)
@click.option("--as", "name", required=True, metavar="NAME", help="A delegate's name or address, or GM.")
@click.argument("text", nargs=-1, required=True)
def enter(folder: "Folder", name: str, text: tuple[str, ...]) -> int:
    """Enter a delegate's words, or your own, as if they had come in a reply. Each TEXT is a paragraph.

    For example: bourse enter . --as Ann "buy 3 Insight" "yes 2"
    """
    from processor.commands.enter import enter

    return enter(folder, name, "\n\n".join(text))


@bourse.command(short_help="Play the week, write back, report and mail.")
@_campaign()
@click.option("--week", type=_WEEK, metavar="N", help="Run week N even if nobody has written. Safe to repeat.")
@click.option("--dry-run", is_flag=True, help="Only write the reports to preview/.")
@click.option("--skip", multiple=True, metavar="FACTION", help="Set aside what cannot be read of its files.")
@click.option("--drop", multiple=True, metavar="TRACK", help="Go on without a track that holds scores.")
@click.option("--accept-changes", is_flag=True, help="After an undo, allow lines that players have changed.")
@_fetch
@_correction
@_as_well
def run(folder: "Folder", no_fetch: bool, correction: _Files, as_well: _Files, **options: Any) -> int:
    """Play the open week: collect the orders, resolve them, write back, report and mail.

    If it is interrupted, give the same command again.
    """
    from processor.commands.run import Options, run
    from processor.turn.collect import as_answers

    return run(folder, Options(fetch=not no_fetch, answers=as_answers(correction, as_well), **options))


@bourse.command(short_help="Let the weeks run themselves.")
@_campaign()
@click.option("--once", is_flag=True, help="Make one pass, as for cron, launchd or Task Scheduler.")
@click.option(
    "--every", type=click.IntRange(1, 86_400), default=60, metavar="SECONDS", help="The pause between passes."
)
def auto(folder: "Folder", once: bool, every: int) -> int:
    """Keep making passes until stopped. Each fetches, answers, posts, reminds and, at the deadline, runs the week.

    Whatever needs you is mailed to you, once. Your other commands still work meanwhile.
    """
    from processor.commands import auto

    return auto.once(folder) if once else auto.keep_going(folder, every)


@bourse.command(short_help="Move the open week's deadline, and tell the players.")
@click.argument("folder", metavar="DIR", type=_DIRECTORY, callback=_folder)
@click.argument("when", nargs=-1, required=True)
def deadline(folder: "Folder", when: tuple[str, ...]) -> int:
    """Move the open week's deadline, and tell the players. Later weeks keep to the schedule.

    For example: bourse deadline . "2027-01-10 18:00", or "Sunday 18:00".
    """
    from processor.commands.deadline import deadline

    return deadline(folder, " ".join(when))


@bourse.command(short_help="Reopen the last week.")
@_campaign()
@click.option("--week", type=_WEEK, metavar="N", help="Name the week, and skip the question. Safe to repeat.")
@click.option("--reason", default="", metavar="TEXT", help="What the players are told of why.")
def undo(folder: "Folder", week: int | None, reason: str) -> int:
    """Reopen the last week, up to three weeks back one at a time. Played again, it has the same dice."""
    from processor.commands.undo import undo

    return undo(folder, week, reason)


@bourse.command(short_help="Bring back a lost or damaged database.")
@_campaign()
def restore(folder: "Folder") -> int:
    """Bring back the newest sound backup of campaign.db, with all that has been archived since.

    No week is played again, and no mail is sent again.
    """
    from processor.commands.restore import restore

    return restore(folder)


@bourse.command(short_help="Show the deadline, what is wanted from whom, and the standings.")
@_campaign()
def status(folder: "Folder") -> int:
    """Show the open week and its deadline, what is wanted from whom, the standings, and the last pass."""
    from processor.commands.status import status

    return status(folder)


@bourse.command(short_help="Check a report's dice, or replay a whole campaign.")
@click.argument("path", type=click.Path(path_type=Path), default=".")
@click.argument("previous", type=click.Path(path_type=Path), required=False)
@click.option("--seal", metavar="HEX", help="The seal that was sent before the orders were written.")
def verify(path: Path, previous: Path | None, seal: str | None) -> int:
    """Check the rolls in a faction's JSON report against its key, and the key against the earlier seal.

    The seal comes from --seal, or from the PREVIOUS week's report. Given a campaign folder, it replays every week
    from the stored orders and rules, and compares.
    """
    from processor.commands.verify import verify

    return verify(path, previous, seal)


@bourse.command(short_help="Try your house rules on many scripted arcs.")
@_campaign()
@click.option("--arcs", type=click.IntRange(1, 20_000), default=1000, show_default=True, help="How many to play.")
@click.option("--weeks", type=click.IntRange(2, 104), help="Weeks in each.  [default: last_week, or 12]")
@click.option("--seed", type=int, default=1, show_default=True, help="Another seed gives other dice.")
@click.option("--set", "overrides", multiple=True, metavar="KEY=VALUE", help="A house rule to compare.")
@click.option(
    "--play", default="", metavar="NAME", help="Give every arc to one sharp play, or to the plain strategies."
)
def simulate(folder: "Folder", arcs: int, weeks: int | None, seed: int, overrides: tuple[str, ...], play: str) -> int:
    """Play many arcs with your factions and house rules, by scripted strategies, and report the balance.

    It uses dice of its own. For example: bourse simulate --set investment_cap=100
    """
    from processor.commands.simulate import simulate

    return simulate(folder, arcs, weeks, seed, overrides, play)


@bourse.command(short_help="Copy the templates into the campaign, to restyle them.")
@_campaign()
def templates(folder: "Folder") -> int:
    """Copy the built-in templates into DIR/templates, where you can reword and restyle them."""
    from processor.commands.templates import templates

    return templates(folder)


def main() -> None:
    # A Windows console that cannot show a name should not stop the week.
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="replace")
    # A command is short and makes little cyclic garbage, so most collections, and the one at exit, are wasted.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    bourse(prog_name="bourse")
