"""Adding to the score the tracks that count at the finale."""

from processor.rules.context import Week
from processor.rules.effects import move_track
from processor.rules.events import Event
from processor.rules.names import fold


class CountedIn(Event, frozen=True):
    faction: str
    track: str
    points: int
    score: str


def count_tracks_in(week: Week) -> None:
    """Each track is emptied into the score, so that a game which plays on cannot count it twice."""
    score = week.rules.score
    if not (week.inputs.is_finale and score):
        return
    for track in week.inputs.cast.catalogue.tracks:
        if track.counts_at_finale and fold(track.name) != fold(score):
            for faction in (each for each in week.factions if each.track(track.name)):
                points = move_track(faction, score, faction.track(track.name))
                move_track(faction, track.name, -points)
                counted = CountedIn(faction.id, track.name, points, score)
                week.announce(counted)
                week.tell(counted, faction.id)
