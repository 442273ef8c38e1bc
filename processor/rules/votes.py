"""When a line has its faction's backing."""

from processor.rules.house_rules import HouseRules


def balloted(voters: tuple[str, ...]) -> tuple[str, ...]:
    """Those who have a vote column. A lone spokesperson needs none."""
    return voters if len(voters) > 1 else ()


def passes(rules: HouseRules, voters: int, yes: int, no: int) -> bool:
    if voters < 2:
        return True
    return yes > no if rules.majority == "votes cast" else 2 * yes > voters
