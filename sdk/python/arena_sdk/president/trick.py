"""The part of a deal that everyone can see, and how the turn goes round. Sets of seats are held as bits."""

from functools import cache

from arena_sdk.president import events
from arena_sdk.president.effects import Effect
from arena_sdk.president.moves import Move
from arena_sdk.president.rulebook import Rulebook, Step
from arena_sdk.president.rules import lead_card

# These are over half of all events, and cannot be changed, so deals share them.
_passed, _cleared = cache(events.Passed), cache(events.Cleared)


class Trick:
    """`Deal` adds the hands to this. An `Observer` follows one without them."""

    __slots__ = (
        "_book",
        "_counts",
        "_demoted",
        "_events",
        "_finish",
        "_holders",
        "_last",
        "_locked",
        "_out",
        "_target",
        "_top",
        "_waiting",
        "is_over",
        "rules",
        "to_move",
    )

    def __init__(self, book: Rulebook, counts: list[int], leader: int) -> None:
        self.rules = book.rules
        self.to_move = leader
        """The seat that decides next."""
        self.is_over = False
        self._book = book
        self._counts = counts
        self._target = book.leads[False]
        self._top: Step | None = None
        self._last = leader
        self._holders = self._waiting = (1 << len(counts)) - 1
        self._locked = 0
        self._out: tuple[int, ...] = ()
        self._demoted: tuple[int, ...] = ()
        self._finish: tuple[int, ...] = ()
        self._events: list[events.Event] | None = None

    @property
    def table(self) -> Move | None:
        """The play to beat; None on a lead."""
        return self._top.move if self._top else None

    @property
    def table_effect(self) -> Effect | None:
        """What the play to beat is, and what it did; None on a lead."""
        return self._top.effect if self._top else None

    @property
    def last_player(self) -> int | None:
        """The seat that made the play to beat; None on a lead."""
        return self._last if self._top else None

    @property
    def counts(self) -> tuple[int, ...]:
        """How many cards each seat holds."""
        return tuple(self._counts)

    @property
    def reversed(self) -> bool:
        """Whether a revolution is in force."""
        return self._target.pile.reversed

    @property
    def locked_out(self) -> tuple[int, ...]:
        """The seats that have passed in this trick, under `pass_locks`."""
        return tuple([seat for seat in range(len(self._counts)) if self._locked >> seat & 1])

    @property
    def waiting(self) -> tuple[int, ...]:
        """The seats beside `to_move` that are still due a turn on the play to beat, or on this lead."""
        return tuple([seat for seat in range(len(self._counts)) if self._waiting >> seat & 1 and seat != self.to_move])

    @property
    def locked_suits(self) -> str:
        """The suits that every answer must have, such as `DH`, under `suit_lock`; else empty."""
        pile = self._target.pile
        return pile.suits if pile.locked else ""

    @property
    def places(self) -> tuple[int | None, ...]:
        """Each seat's place, 0 for President; None while it is open."""
        open_places: list[int | None] = [None] * (len(self._counts) - len(self._out) - len(self._demoted))
        order: tuple[int | None, ...] = self._finish or (*self._out, *open_places, *self._demoted)
        return tuple([order.index(seat) if seat in order else None for seat in range(len(order))])

    @property
    def finish(self) -> tuple[int, ...]:
        """The seats, best place first; empty until the deal is over."""
        return self._finish

    @property
    def points(self) -> tuple[int, ...]:
        """What each seat scored; empty until the deal is over."""
        finish = self._finish
        return tuple([len(finish) - 1 - finish.index(seat) for seat in range(len(finish))])

    def _put(self, seat: int, step: Step, out_of_turn: bool) -> None:
        self._counts[seat] -= step.size
        self._target = step.after
        self._top = step
        self._last = seat
        answerers = self._waiting if self.rules.trick == "one-lap" else self._holders & ~self._locked
        self._waiting = answerers & ~(1 << seat)
        if self._events is not None:
            self._events.append(events.Played(seat, step.move, out_of_turn))
            if step.effect.reverses:
                self._events.append(events.Revolution(self.reversed))

    def _go_out(self, seat: int, demoted: bool) -> None:
        self._holders ^= 1 << seat
        if demoted:
            self._demoted = (seat, *self._demoted)
        else:
            self._out += (seat,)
        if self._events is not None:
            place = len(self._counts) - len(self._demoted) if demoted else len(self._out) - 1
            self._events.append(events.WentOut(seat, place))

    def _pass(self) -> None:
        seat = self.to_move
        if self._events is not None:
            self._events.append(_passed(seat))
        if seat == self._last:
            self._clear()
            return
        if self.rules.pass_locks:
            self._locked |= 1 << seat
        waiting = self._waiting = self._waiting ^ 1 << seat
        if waiting:
            self.to_move = self._book.next_in[seat][waiting]
        else:
            self._move_on(seat)

    def _skip(self, seat: int) -> None:
        self._waiting ^= 1 << seat
        if self._events is not None:
            self._events.append(events.Skipped(seat))

    def _move_on(self, seat: int) -> None:
        """Give the turn to the next seat that is due one, or else clear the trick."""
        if self._waiting:
            self.to_move = self._book.next_in[seat][self._waiting]
        elif self.rules.beat_own and self._counts[self._last]:
            self.to_move = self._last
        else:
            self._clear()

    def _clear(self) -> None:
        last = self._last
        self.to_move = last if self._counts[last] else self._book.next_in[last][self._holders]
        self._target = self._book.leads[self._target.pile.reversed]
        self._top = None
        self._waiting = self._holders
        self._locked = 0
        if self._events is not None:
            self._events.append(_cleared(self.to_move))

    def _copy_to(self, twin: "Trick") -> None:
        twin.rules = self.rules
        twin.to_move = self.to_move
        twin.is_over = self.is_over
        twin._book = self._book
        twin._counts = self._counts[:]
        twin._target = self._target
        twin._top = self._top
        twin._last = self._last
        twin._holders = self._holders
        twin._waiting = self._waiting
        twin._locked = self._locked
        twin._out = self._out
        twin._demoted = self._demoted
        twin._finish = self._finish
        twin._events = None


class FollowedTrick(Trick):
    """A trick that is kept up from the events of a deal."""

    __slots__ = ("_later_deal",)

    def __init__(self, book: Rulebook, counts: list[int], *, later_deal: bool = False) -> None:
        super().__init__(book, counts, 0)
        self._later_deal = later_deal
        # A staged position can have seats that are out already.
        for seat, count in enumerate(counts):
            if not count:
                self._go_out(seat, demoted=False)
        self._waiting = self._holders

    def follow(self, event: events.Event) -> None:
        # These three are nearly all events, and `match` is several times slower.
        if type(event) is events.Passed:
            self._waiting &= ~(1 << event.seat)
            self._locked |= self.rules.pass_locks << event.seat
        elif type(event) is events.Played:
            step = self._target.step(event.move)
            self._put(event.seat, step, False)
            if not self._counts[event.seat]:
                self._go_out(event.seat, step.effect.demotes)
        elif type(event) is events.Cleared:
            self._clear()
        else:
            self._follow_rare(event)

    def _follow_rare(self, event: events.Event) -> None:
        match event:
            case events.Skipped(seat):
                self._skip(seat)
            case events.Revolution(reversed) if reversed != self.reversed:
                # Only in a staged position: otherwise the play before has reversed the order already.
                self._target = self._book.leads[reversed]
            case events.PlayStarted():
                self._target = self._book.first_lead(lead_card(self.rules, later_deal=self._later_deal))
            case events.CardsGiven(giver, receiver, count):
                self._counts[giver] -= count
                self._counts[receiver] += count

    def snapshot(self, seat: int) -> Trick:
        """The position as it is now, with `seat` to decide."""
        twin = object.__new__(Trick)
        self._copy_to(twin)
        twin.to_move = seat
        return twin
