"""bourse simulate"""

from markupsafe import Markup
from msgspec.structs import replace

from processor import console
from processor.campaign.folder import Folder
from processor.files import save
from processor.intake.gm import read_gm_side, score_mistakes, settings_of
from processor.problems import Refusal, counted, shorten
from processor.reports.charts import Series, in_groups, span
from processor.reports.documents import Printer
from processor.rules.names import fold
from processor.simulation.arcs import MEASURES, TROUBLES, Balance, Spread, play_arcs
from processor.simulation.sharp_plays import SHARP_PLAYS
from processor.simulation.strategies import strategies_for, strategy_named
from processor.simulation.table import GameTable
from processor.simulation.trials import plays_for, try_plays

MOST_FACTION_WEEKS = 5_000_000
PLAIN = "plain"


def simulate(folder: Folder, arcs: int, weeks: int | None, seed: int, overrides: tuple[str, ...], play: str) -> int:
    with folder.reading(started=False) as store:
        gm = read_gm_side(folder, store).sound()
    week = gm.week
    weeks = weeks or max(2, min(week.masthead.last_week or 12, 104))
    cast = replace(week.roster.cast, factions=week.roster.active)
    cast = replace(cast, merchants=[each for each in cast.merchants if week.directory.charters[each.faction].active])
    variants = {"Current rules": week.rules}
    if overrides:
        rules = cast.catalogue.on_the_market(settings_of(folder, overrides).rules)
        variants[f"With {', '.join(overrides)}"] = rules
        if mistakes := score_mistakes(rules, cast.catalogue):
            raise Refusal("Nothing was played.", mistakes)
    if not cast.factions or not all(rules.commerce for rules in variants.values()):
        raise Refusal("The simulator plays Commerce, so it needs commerce = true and an active faction.")
    if arcs * weeks * len(cast.factions) > MOST_FACTION_WEEKS:
        most = MOST_FACTION_WEEKS // (weeks * len(cast.factions))
        raise Refusal(f"Arcs times weeks times factions is limited to {MOST_FACTION_WEEKS:,}. Try: --arcs {most}")
    plain_arcs, plays, arcs_each = _share_out(arcs, plays_for(cast), play)
    played = f"{counted(arcs, 'arc')} of {weeks} weeks, with {counted(len(cast.factions), 'faction')}"
    console.heading(played)
    balances, results = {}, []
    for title, rules in variants.items():
        table = GameTable(rules, cast, gm.decided.deck, weeks)
        if plain_arcs:
            balances[title] = balance = play_arcs(table, plain_arcs, seed)
            results.append(
                (title, _table(balance, weeks, rules.score), _in_all(balance, plain_arcs, len(cast.factions)))
            )
        if plays:
            rows = _trials(try_plays(table, plays, arcs_each, seed), len(cast.factions))
            results.append((f"{title}: sharp plays", rows, f"Each had {counted(arcs_each, 'arc')} among opportunists."))
    for title, rows, remark in results:
        console.heading(f"\n{title}")
        console.table(rows)
        console.say(remark)
    abouts = {name: strategy_named(name).about for name in strategies_for(week.rules, cast.catalogue)}
    printer = Printer(week.wording)
    page = printer.unmailed_page(
        f"{week.masthead.name}: balance",
        "balance.html.j2",
        masthead=week.masthead,
        played=played,
        tables={title: rows for title, rows, _ in results},
        remarks={title: remark for title, _, remark in results},
        charts=_charts(printer, balances) if balances else {},
        strategies=abouts | {name: SHARP_PLAYS[name].about for name in plays},
    )
    save(folder.root / "simulation.html", page)
    console.say(f"\nAll this, with charts, is in {folder.root / 'simulation.html'}")
    return console.DONE


def _share_out(arcs: int, plays: list[str], chosen: str) -> tuple[int, list[str], int]:
    """The arcs for the plain strategies, the sharp plays to try, and the arcs for each of those."""
    if not chosen:
        arcs_each = arcs // 2 // len(plays) if plays else 0
        return arcs - arcs_each * len(plays), plays if arcs_each else [], arcs_each
    if fold(chosen) == PLAIN:
        return arcs, [], 0
    if named := [name for name in plays if fold(name) == fold(chosen)]:
        return 0, named, arcs
    raise Refusal(f'This game has no play called "{shorten(chosen)}". Choose from: {", ".join([PLAIN, *plays])}.')


def _in_all(balance: Balance, arcs: int, factions: int) -> str:
    scenes = f" Scenes brought {balance.from_scenes:.0%} of the winners' scores." if balance.from_scenes else ""
    leads = f"Of {counted(arcs, 'arc')}, the leader at halfway won {balance.leads_held:.0%}."
    return f"Par is {1 / factions:.0%}. {leads}{scenes}"


def _trials(wins: dict[str, float], factions: int) -> list[list[str]]:
    rows = [[name, f"{won:.0%}", f"{len(SHARP_PLAYS[name].strategies) / factions:.0%}"] for name, won in wins.items()]
    return [["Play", "Wins", "Par"], *rows]


def _table(balance: Balance, weeks: int, score: str) -> list[list[str]]:
    rows = [_figures(balance, name, weeks, score) for name in balance.troubles]
    headers = [header for header, _ in rows[0]]
    return [headers, *([figure for _, figure in row] for row in rows)]


def _figures(balance: Balance, name: str, weeks: int, score: str) -> list[tuple[str, str]]:
    """One strategy's, each with its header."""
    wealth, _, production, strength = (balance.curves[each][name][-1] for each in MEASURES)
    return [
        ("Strategy", name),
        ("Wins", f"{balance.wins[name]:.0%}"),
        *([(score, f"{balance.curves[score][name][-1].median:,.0f}")] if score else []),
        (f"Wealth, week {weeks}", f"{wealth.median:,.0f}"),
        ("Middle 8 in 10", f"{wealth.low:,.0f} to {wealth.high:,.0f}"),
        ("Production", f"{production.median:+.0f}"),
        ("Strength", f"{strength.median:+.0f}"),
        *((each.title(), f"{balance.troubles[name][each]:.0%}") for each in TROUBLES),
    ]


def _charts(printer: Printer, balances: dict[str, Balance]) -> dict[str, dict[str, list[Markup]]]:
    """For each measure, the charts for each set of rules, all on one scale."""
    drawn = {}
    first, *others = (balance.curves for balance in balances.values())
    for measure in (each for each in first if all(each in curves for curves in others)):
        lines = {
            title: [_series(name, curve) for name, curve in balance.curves[measure].items()]
            for title, balance in balances.items()
        }
        scale = span([series for each in lines.values() for series in each])
        drawn[measure] = {
            title: [printer.chart(f"{measure} by week: {title}", group, scale) for group in in_groups(each)]
            for title, each in lines.items()
        }
    return drawn


def _series(name: str, curve: list[Spread]) -> Series:
    weeks = list(enumerate(curve, 1))
    return Series(
        name, {week: each.median for week, each in weeks}, {week: (each.low, each.high) for week, each in weeks}
    )
