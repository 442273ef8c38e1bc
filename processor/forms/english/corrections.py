"""Words that change an order: one in the same reply, or a line of the order book."""

from processor.forms.english.answers import one_line
from processor.forms.english.doubt import Doubt
from processor.forms.english.draft import Draft, put_in_doubt
from processor.forms.english.orders import cells_of, sound
from processor.forms.english.pieces import Found, Piece
from processor.forms.english.situation import Situation
from processor.forms.english.vocabulary import has_any_sign
from processor.forms.lines import LineReader
from processor.forms.statements import Chose, Corrected, Ordered, Voted
from processor.forms.typed import Typed, TypedCell, scene_of

TypedCells = dict[str, TypedCell]


class Corrections:
    def __init__(self, draft: Draft, situation: Situation, reader: LineReader) -> None:
        self.draft, self.situation, self.reader = draft, situation, reader
        self.own = [line for line in situation.lines if line.is_own]
        self.pending: Found | None = None  # such as "no wait", until the next order

    def add_order(self, typed: Typed, piece: Piece, doubt: Doubt) -> None:
        if on_top := self._on_top_of_a_line(typed, piece):
            typed, doubt = on_top, max(doubt, Doubt.SOME)
        if not typed.repeats and any(each.typed.repeats and each.typed.subject == typed.subject for each in self.own):
            doubt = max(doubt, Doubt.SOME)  # it may be meant in place of that standing order, or beside it
        repeated = [each for each in self.draft.orders if each.is_last_weeks and _kind(each.typed) == _kind(typed)]
        same = [each for each in repeated if each.typed.subject == typed.subject]
        if replaced := same or (repeated if "but" in piece.roles else []):  # "as last week, but race Cedar"
            put_in_doubt(replaced)
            doubt = max(doubt, Doubt.SOME)
        self.draft.add(Ordered(typed), piece, doubt)

    def add_choice(self, choice: Chose, piece: Piece, doubt: Doubt) -> None:
        """After words such as "no wait", a coin takes the place of the one before, which is not asked about."""
        scene = scene_of(choice.typed.cells)
        coins = [each for each in self.draft.orders if "Coin" in each.typed.cells]
        replaced = [each for each in coins if each.doubt and scene_of(each.typed.cells) == scene]
        if replaced and "Coin" in choice.typed.cells:
            if self.pending and "I do" in (last := self.draft.orders[-1]).typed.cells:
                last.doubt = Doubt.SOME  # it was the coin that was taken back, and not the words after it
            put_in_doubt(replaced)
            doubt = max(doubt, Doubt.SOME)
        self.draft.add(choice, piece, doubt)

    def _on_top_of_a_line(self, typed: Typed, piece: Piece) -> Typed | None:
        """As it stands, "buy 2 more Insight" would replace the line that it adds to."""
        if "Amount" not in typed.cells or not has_any_sign("more", piece.words):
            return None
        for line in (line for line in self.own if line.typed.subject == typed.subject):
            if order := self.reader.read(line.typed).order:
                total = float(order.amount) + float(str(typed.cells["Amount"]))
                return sound(Typed(line.typed.cells | typed.cells | {"Amount": round(total, 2)}), self.reader)
        return None

    def take_back(self, found: Found, doubt: Doubt) -> None:
        """Words such as "scrap that" are probably of the last order, but may be of all."""
        self.pending = found
        put_in_doubt(self.draft.orders, doubt if "All" in found.fit.cells else Doubt.SOME)
        put_in_doubt(self.draft.orders[-1:], doubt)

    def make_way_for(self, typed: Typed, piece: Piece) -> Doubt:
        """Take back what an order replaces, if it follows words such as "no wait"."""
        correction, self.pending = self.pending, None
        if not correction:
            return Doubt.NONE
        if self.draft.orders:
            put_in_doubt([each for each in self.draft.orders[-1:] if _kind(each.typed) == _kind(typed)])
            return Doubt.SOME
        if asked := [each for each in self.situation.asked or () if _kind(each) == _kind(typed)]:
            self.draft.add(Corrected(asked[-1]), piece)
            return Doubt.NONE
        has_withdrawn = any(isinstance(each.statement, Voted) for each in self.draft.entries)
        if (
            has_withdrawn
            or not correction.sentence.is_sure
            or any(each.typed.subject == typed.subject for each in self.own)
        ):
            return Doubt.NONE
        replaced = [line for line in self.own if _kind(line.typed) == _kind(typed)] or self.own
        if len(replaced) == 1:
            self.draft.add(Voted("withdraw", (replaced[0].number,)), piece, Doubt.SOME)
        return Doubt.SOME if self.own or correction.sentence.kind == "no" else Doubt.NONE

    def restate(self, typed: Typed, found: Found, piece: Piece) -> Doubt:
        """An order may only sum up one above, in other words. Under "buy 4 Politics", "*3 Politics" mends it."""
        same = [each.piece for each in self.draft.orders if each.typed == typed and not each.doubt]
        if any(other is piece or other.words != piece.words or "!" in piece.words for other in same):
            return Doubt.NONE if "again" in piece.words or has_any_sign("more", piece.words) else Doubt.SOME
        above = [each for each in self.draft.orders[-1:] if each.typed.subject == typed.subject]
        if same or not above or "Amount" not in typed.cells or above[0].is_last_weeks:
            return Doubt.NONE
        is_starred = piece.is_an_item and not above[0].piece.is_an_item
        if found.sentence.has_verb and not is_starred:
            return Doubt.NONE
        put_in_doubt(above)
        return Doubt.SOME

    def change(self, found: Found, piece: Piece, doubt: Doubt) -> None:
        """Such as "make that 4". It changes this mail's last order that has such a term, or else a line."""
        slots = {header: cell for header, cell in found.fit.cells.items() if header not in ("Line", "Count")}
        terms = cells_of({header: cell[0] if isinstance(cell, list) else cell for header, cell in slots.items()})
        named, item = found.fit.cells.get("Line"), terms.get("Item", "")
        earlier = [] if named else [each for each in self.draft.orders if _takes(each.typed, terms)]
        asked = [typed for typed in self.situation.asked or () if _takes(typed, terms)]
        lines = [line for line in named or self.own if line.is_own and _takes(line.typed, terms)]
        coins = [each for each in self.draft.orders[-1:] if "Coin" in each.typed.cells]
        if coins and terms.keys() == {"Amount"} and not named:
            put_in_doubt(coins)
            self.draft.add(Chose(Typed(coins[0].typed.cells | {"Coin": terms["Amount"]})), piece, Doubt.SOME)
            return
        if earlier:
            last = ([each for each in earlier if each.typed.cells.get("Item") == item] or earlier)[-1]
            put_in_doubt([last])
            old, doubt = last.typed, max(doubt, Doubt.SOME)
        elif asked:
            self.draft.add(Corrected(asked[-1]), piece)
            old, doubt = asked[-1], max(doubt, Doubt.SOME)
        elif lines:
            line = one_line([line for line in lines if line.typed.cells.get("Item") == item] or lines)
            old, doubt = line.typed, max(doubt, Doubt.SOME if self.draft.orders else Doubt.NONE)
            if Typed(old.cells | terms).subject != old.subject:
                self.draft.add(Voted("withdraw", (line.number,)), piece, doubt)
        elif terms.keys() >= {"Amount", "Item"}:
            old, doubt = Typed({"Order": "Buy"}), max(doubt, Doubt.SOME)
        else:
            put_in_doubt(self.draft.orders[-1:], Doubt.SOME)
            return
        self.draft.add(Ordered(sound(Typed(old.cells | terms), self.reader)), piece, doubt)


def _kind(typed: Typed) -> TypedCell | None:
    return typed.cells.get("Order")


def _takes(typed: Typed, terms: TypedCells) -> bool:
    """Whether an order has such terms. One with an Amount may be given a Price."""
    headers = typed.cells.keys() | ({"Price"} if "Amount" in typed.cells else set())
    return "Order" in typed.cells and terms.keys() <= headers
