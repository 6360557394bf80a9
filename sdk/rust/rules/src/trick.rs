//! The part of a deal that everyone can see, and how the turn goes round.

use crate::rules::TrickEnd;
use crate::{BySeat, DealStarted, Effect, Event, Hand, Listener, Move, Pile, Play, Rulebook, Seats};

/// A [`Deal`](crate::Deal) adds the hands to this. A [`View`](crate::View) follows one without them.
#[derive(Clone, Copy, Debug)]
pub struct Trick {
    pub(crate) book: &'static Rulebook,
    pub(crate) to_move: usize,
    pub(crate) last: usize,
    pub(crate) pile: Pile,
    pub(crate) top: Play,
    pub(crate) top_effect: Effect,
    pub(crate) counts: BySeat<u8>,
    pub(crate) holders: Seats,
    pub(crate) waiting: Seats,
    pub(crate) locked: Seats,
    pub(crate) places: BySeat<Option<u8>>,
    /// How many seats have taken the best places.
    pub(crate) out: u8,
    /// How many have taken the worst.
    demoted: u8,
    later_deal: bool,
}

impl Trick {
    pub(crate) fn new(book: &'static Rulebook, counts: BySeat<u8>, leader: usize, later_deal: bool) -> Trick {
        let everyone = Seats((1 << counts.len()) - 1);
        Trick {
            book,
            to_move: leader,
            last: leader,
            pile: Pile::default(),
            top: Play::PASS,
            top_effect: Effect::default(),
            counts,
            holders: everyone,
            waiting: everyone,
            locked: Seats(0),
            places: counts.iter().map(|_| None).collect(),
            out: 0,
            demoted: 0,
            later_deal,
        }
    }

    /// The table as a deal starts, to [`follow`](Trick::follow) it from.
    pub fn at_start(book: &'static Rulebook, start: &DealStarted) -> Trick {
        Trick::new(book, start.counts, 0, !start.places.is_empty())
    }

    #[inline]
    pub fn book(&self) -> &'static Rulebook {
        self.book
    }

    /// The seat that decides next.
    #[inline]
    pub fn to_move(&self) -> usize {
        self.to_move
    }

    #[inline]
    pub fn pile(&self) -> Pile {
        self.pile
    }

    /// The play to beat; `None` on a lead.
    #[inline]
    pub fn table_play(&self) -> Option<Play> {
        (!self.top.is_pass()).then_some(self.top)
    }

    /// The same, written out.
    pub fn table(&self) -> Option<Move> {
        self.table_play().map(|play| self.book.move_of(play))
    }

    /// What the play to beat did.
    pub fn table_effect(&self) -> Option<Effect> {
        self.table_play().map(|_| self.top_effect)
    }

    /// The seat that made the play to beat.
    #[inline]
    pub fn last_player(&self) -> Option<usize> {
        self.table_play().map(|_| self.last)
    }

    /// How many cards each seat holds.
    #[inline]
    pub fn counts(&self) -> &[u8] {
        &self.counts
    }

    /// The seats that hold cards.
    #[inline]
    pub fn holders(&self) -> Seats {
        self.holders
    }

    /// Whether a revolution is in force.
    #[inline]
    pub fn reversed(&self) -> bool {
        self.pile.reversed
    }

    /// The seats that have passed in this trick, under `pass_locks`.
    #[inline]
    pub fn locked_out(&self) -> Seats {
        self.locked
    }

    /// The seats beside `to_move` that are still due a turn on the play to beat, or on this lead.
    #[inline]
    pub fn waiting(&self) -> Seats {
        self.waiting.without(self.to_move)
    }

    /// The suits that every answer must have, such as `DH`, under `suit_lock`; else empty.
    pub fn locked_suits(&self) -> String {
        let suits = if self.pile.locked { self.pile.suits } else { 0 };
        self.book.ranking.suits_in(suits).map(|suit| suit.letter()).collect()
    }

    /// The place that each seat has taken in this deal, 0 for President; `None` while it is open.
    #[inline]
    pub fn places(&self) -> &[Option<u8>] {
        &self.places
    }

    /// Fills `plays` with what a hand may do in turn here: weakest first, with the pass last where it is allowed.
    #[inline(always)]
    pub fn list_turn(&self, hand: Hand, plays: &mut Vec<Play>) {
        plays.clear();
        self.book.plays(self.pile, hand, plays);
        if self.pile.size > 0 {
            plays.push(Play::PASS);
        }
    }

    /// The same position, with `seat` to decide.
    pub fn snapshot(&self, seat: usize) -> Trick {
        Trick { to_move: seat, ..*self }
    }

    /// Keeps up with an event. Events do not say whose turn it is, so ask a [`snapshot`](Trick::snapshot).
    pub fn follow(&mut self, event: &Event) {
        match *event {
            Event::DealStarted(ref start) => *self = Trick::at_start(self.book, start),
            Event::CardsGiven(gift) => {
                self.counts[gift.giver] -= gift.count as u8;
                self.counts[gift.receiver] += gift.count as u8;
            }
            Event::PlayStarted { .. } => self.bind_lead(|_| true),
            Event::Played { seat, play, .. } => self.put(seat, play, false, &mut ()),
            Event::Passed { seat } => self.stand_aside(seat),
            Event::Skipped { seat } => self.waiting = self.waiting.without(seat),
            Event::Cleared { .. } => self.clear(&mut ()),
            Event::Revolution { reversed } => self.pile.reversed = reversed,
            Event::WentOut { .. } | Event::DealEnded { .. } => {}
        }
    }

    /// Under `lead_card_played`, makes the first play hold the card that chose the leader, if that `is_held`.
    pub(crate) fn bind_lead(&mut self, is_held: impl Fn(&crate::Unit) -> bool) {
        let Rulebook { rules, ranking, .. } = self.book;
        let card = rules.lead_card(self.later_deal).filter(|_| rules.lead_card_played);
        self.pile.lead_card = card.map(|card| ranking.unit(card)).filter(is_held);
    }

    #[inline(always)]
    pub(crate) fn put(&mut self, seat: usize, play: Play, out_of_turn: bool, events: &mut impl Listener) {
        let effect = self.book.effect_of(self.pile, play);
        self.pile = self.book.pile_after(self.pile, play, effect);
        (self.top, self.top_effect, self.last) = (play, effect, seat);
        self.counts[seat] -= play.size;
        if self.book.rules.trick == TrickEnd::UntilAllPass {
            self.waiting = Seats(self.holders.0 & !self.locked.0);
        }
        self.waiting = self.waiting.without(seat);
        events.tell(|| Event::Played { seat, play, out_of_turn });
        if effect.reverses {
            events.tell(|| Event::Revolution { reversed: self.pile.reversed });
        }
        if self.counts[seat] == 0 {
            self.go_out(seat, effect.demotes, events);
        }
    }

    fn go_out(&mut self, seat: usize, demoted: bool, events: &mut impl Listener) {
        let place = if demoted { self.counts.len() as u8 - 1 - self.demoted } else { self.out };
        *if demoted { &mut self.demoted } else { &mut self.out } += 1;
        self.holders = self.holders.without(seat);
        self.places[seat] = Some(place);
        events.tell(|| Event::WentOut { seat, place: place.into() });
    }

    #[inline(always)]
    fn stand_aside(&mut self, seat: usize) {
        self.waiting = self.waiting.without(seat);
        self.locked.0 |= u16::from(self.book.rules.pass_locks) << seat;
    }

    #[inline(always)]
    pub(crate) fn pass(&mut self, events: &mut impl Listener) {
        let seat = self.to_move;
        events.tell(|| Event::Passed { seat });
        if seat == self.last {
            return self.clear(events);
        }
        self.stand_aside(seat);
        self.move_on(seat, events);
    }

    /// Gives the turn to the next seat that is due one, or else clears the trick.
    #[inline(always)]
    pub(crate) fn move_on(&mut self, seat: usize, events: &mut impl Listener) {
        if !self.waiting.is_empty() {
            self.to_move = self.waiting.next_after(seat);
        } else if self.book.rules.beat_own && self.holders.contains(self.last) {
            self.to_move = self.last;
        } else {
            self.clear(events);
        }
    }

    #[inline(always)]
    pub(crate) fn clear(&mut self, events: &mut impl Listener) {
        let last = self.last;
        self.to_move = if self.holders.contains(last) { last } else { self.holders.next_after(last) };
        (self.pile, self.top) = (Pile::empty(self.pile.reversed), Play::PASS);
        (self.waiting, self.locked) = (self.holders, Seats(0));
        events.tell(|| Event::Cleared { leader: self.to_move });
    }
}
