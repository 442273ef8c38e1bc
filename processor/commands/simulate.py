"""bourse simulate"""

from processor import console
from processor.campaign.folder import Folder
from processor.files import save
from processor.intake.gm import read_gm_side, score_mistakes, settings_of
from processor.problems import Refusal, counted
from processor.reports import charts
from processor.reports.documents import Printer, data_uri
from processor.rules.inputs import Cast
from processor.simulation.arcs import MEASURES, TROUBLES, Balance, play_arcs
from processor.simulation.strategies import strategies_for

MOST_FACTION_WEEKS = 5_000_000


def simulate(folder: Folder, arcs: int, weeks: int | None, seed: int, overrides: tuple[str, ...]) -> int:
    with folder.reading(started=False) as store:
        week = read_gm_side(folder, store).sound().week
    catalogue = week.roster.cast.catalogue
    cast = Cast(week.roster.active, catalogue=catalogue)
    weeks = weeks or max(2, min(week.masthead.last_week or 12, 104))
    variants = {"Current rules": week.rules}
    if overrides:
        variants[f"With {', '.join(overrides)}"] = rules = catalogue.on_the_market(settings_of(folder, overrides).rules)
        if mistakes := score_mistakes(rules, catalogue):
            raise Refusal("Nothing was played.", mistakes)
    if not cast.factions or not all(rules.commerce for rules in variants.values()):
        raise Refusal("The simulator plays Commerce, so it needs commerce = true and an active faction.")
    if arcs * weeks * len(cast.factions) > MOST_FACTION_WEEKS:
        most = MOST_FACTION_WEEKS // (weeks * len(cast.factions))
        raise Refusal(f"Arcs times weeks times factions is limited to {MOST_FACTION_WEEKS:,}. Try: --arcs {most}")
    balances = {title: play_arcs(rules, cast, arcs, weeks, seed) for title, rules in variants.items()}
    played = f"{counted(arcs, 'arc')} of {weeks} weeks, with {counted(len(cast.factions), 'faction')}"
    console.heading(played)
    tables = {title: _table(balance, weeks, variants[title].score) for title, balance in balances.items()}
    for title, table in tables.items():
        console.heading(f"\n{title}")
        console.table(table)
    page = Printer(week.wording).sheet(
        f"{week.masthead.name}: balance",
        "simulation.html.j2",
        masthead=week.masthead,
        played=played,
        tables=tables,
        charts=_charts(balances, weeks),
        strategies={name: strategy.__doc__ for name, strategy in strategies_for(week.rules, catalogue).items()},
    )
    save(folder.root / "simulation.html", page)
    console.say(f"\nThe charts are in {folder.root / 'simulation.html'}")
    return console.DONE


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


def _charts(balances: dict[str, Balance], weeks: int) -> dict[str, dict[str, str]]:
    """For each measure, a chart for each set of rules, all on one scale."""
    pictures = {}
    first, *others = (balance.curves for balance in balances.values())
    for measure in (each for each in first if all(each in curves for curves in others)):
        lines = {
            title: {
                name: charts.Series([each.median for each in curve], [(each.low, each.high) for each in curve])
                for name, curve in balance.curves[measure].items()
            }
            for title, balance in balances.items()
        }
        scale = charts.span(list(lines.values()))
        pictures[measure] = {
            title: data_uri(charts.line_chart(range(1, weeks + 1), each, scale)) for title, each in lines.items()
        }
    return pictures
