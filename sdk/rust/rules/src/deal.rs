//! One hand of play, from the first lead to the last place. This is the simulator too.

use std::ops::Deref;

use crate::errors::illegal;
use crate::rules::{Ending, Order};
use crate::{BySeat, Card, Effect, Error, Event, Hand, Listener, Move, Play, Rank, Rulebook, Seats, Trick};
use crate::{format_cards, parse_cards};

/// A deal with every hand known. It is also a [`Trick`], and `let twin = deal;` copies it.
/// For each seat's view of it, put it in a [`Simulation`](crate::Simulation).
///
/// Until it is over, the seat `to_move()` must [`play`](Deal::play) one of the [`legal_moves`](Deal::legal_moves), or at
/// an offer may [`decline`](Deal::decline). For speed, use [`list_plays`](Deal::list_plays) and [`make`](Deal::make).
#[derive(Clone, Copy, Debug)]
pub struct Deal {
    trick: Trick,
    hands: BySeat<Hand>,
    /// The seats that may still be owed an offer on the last play.
    offered: Seats,
    is_offer: bool,
    is_over: bool,
}

impl Deref for Deal {
    type Target = Trick;

    #[inline]
    fn deref(&self) -> &Trick {
        &self.trick
    }
}

impl Deal {
    /// `hands` are as after the exchange. Under `lead_card_played`, a leader that holds the `first_lead` card must
    /// play it.
    pub fn new(book: &'static Rulebook, hands: &[Vec<Card>], leader: usize) -> Result<Deal, Error> {
        let (players, extra) = (book.rules.players, book.ranking.missing(book.deck, &hands.concat()));
        let fault = if hands.len() != players {
            format!("these rules are for {players} players, but there are {} hands", hands.len())
        } else if leader >= players {
            format!("the leader must be a seat from 0 to {}, not {leader}", players - 1)
        } else if let Some(seat) = hands.iter().position(Vec::is_empty) {
            format!("the hand of seat {seat} is empty")
        } else if !extra.is_empty() {
            let deck = format!("decks = {}, jokers = {}", book.rules.decks, book.rules.jokers);
            format!("the hands hold more than the deck has ({deck}): {}", some(&extra))
        } else {
            return Ok(Deal::begin(book, hands.iter().map(|hand| book.ranking.pack(hand)).collect(), leader, false));
        };
        Err(Error::Hands(fault))
    }

    /// The same, with each hand as text.
    pub fn parse(book: &'static Rulebook, hands: &[impl AsRef<str>], leader: usize) -> Result<Deal, Error> {
        let hands: Result<Vec<_>, _> = hands.iter().map(|hand| parse_cards(hand.as_ref())).collect();
        Deal::new(book, &hands?, leader)
    }

    /// A deal from packed hands, which are not checked.
    pub fn begin(book: &'static Rulebook, hands: BySeat<Hand>, leader: usize, later_deal: bool) -> Deal {
        let mut trick = Trick::new(book, hands.iter().map(|hand| hand.len() as u8).collect(), leader, later_deal);
        trick.bind_lead(|&card| hands[leader].count(card) > 0);
        Deal::resume(trick, hands, false)
    }

    /// The deal at the point that a seat has followed it to, with hands that are not checked.
    pub fn resume(trick: Trick, hands: BySeat<Hand>, is_offer: bool) -> Deal {
        // The seats between the player and this one have had their offers.
        let later = (1..hands.len()).map(|step| (trick.to_move + step) % hands.len());
        let due = later.take_while(|&seat| is_offer && seat != trick.last).fold(0, |seats, seat| seats | 1 << seat);
        Deal { trick, hands, offered: Seats(due & trick.holders.0 & !trick.locked.0), is_offer, is_over: false }
    }

    #[inline]
    pub fn is_over(&self) -> bool {
        self.is_over
    }

    /// Whether `to_move()` is being offered a play out of turn.
    #[inline]
    pub fn is_offer(&self) -> bool {
        self.is_offer
    }

    /// Every seat's cards, packed.
    #[inline]
    pub fn hands(&self) -> &BySeat<Hand> {
        &self.hands
    }

    /// A seat's cards, worst first in the order without revolution.
    pub fn hand(&self, seat: usize) -> Vec<Card> {
        self.book.ranking.unpack(self.hands[seat])
    }

    /// All the other hands together, which a seat that counts cards would know.
    #[inline]
    pub fn unseen(&self, seat: usize) -> Hand {
        self.hands.iter().copied().sum::<Hand>() - self.hands[seat]
    }

    /// How many cards a seat holds of each strength, in the order in force.
    pub fn rank_counts(&self, seat: usize) -> Vec<u8> {
        self.by_strength(self.hands[seat])
    }

    /// The same for all the other hands together.
    pub fn unseen_counts(&self, seat: usize) -> Vec<u8> {
        self.by_strength(self.unseen(seat))
    }

    fn by_strength(&self, cards: Hand) -> Vec<u8> {
        let ranking = &self.book.ranking;
        let mut counts = vec![0; usize::from(ranking.joker) + 1];
        for unit in cards.units() {
            counts[usize::from(ranking.strength(ranking.rank_of(unit), self.reversed()))] += 1;
        }
        counts
    }

    /// The seats, best place first; empty until the deal is over.
    pub fn finish(&self) -> BySeat<u8> {
        let places: BySeat<u8> = self.places.iter().flatten().copied().filter(|_| self.is_over).collect();
        (0..places.len()).map(|place| places.seat_of(place) as u8).collect()
    }

    /// What each seat scored; empty until the deal is over.
    pub fn points(&self) -> BySeat<u8> {
        self.places.iter().flatten().filter(|_| self.is_over).map(|place| self.places.len() as u8 - 1 - place).collect()
    }

    /// What `to_move()` may play, weakest first, with the pass last where it is allowed. An offer has no pass.
    pub fn legal_moves(&self) -> Vec<Move> {
        let mut plays = Vec::new();
        self.list_plays(&mut plays);
        plays.retain(|play| !(self.is_offer && play.is_pass()));
        plays.into_iter().map(|play| self.book.move_of(play)).collect()
    }

    /// Fills `plays` with the same choices. At an offer they end in [`Play::PASS`] too, which declines it.
    #[inline(always)]
    pub fn list_plays(&self, plays: &mut Vec<Play>) {
        if !(self.is_offer | self.is_over) {
            return self.list_turn(self.hands[self.to_move], plays);
        }
        plays.clear();
        if self.is_offer {
            self.book.offers(self.pile, self.hands[self.to_move], plays);
            plays.push(Play::PASS);
        }
    }

    /// Every play that a seat could lead with the cards that it holds now, for planning how to be rid of them.
    pub fn leads(&self, seat: usize) -> Vec<Play> {
        let mut plays = Vec::new();
        self.book.plays(crate::Pile::empty(self.reversed()), self.hands[seat], &mut plays);
        plays
    }

    /// Whether `play` would accept a move, which need not be one of the `legal_moves`.
    pub fn is_legal(&self, written: &Move) -> bool {
        self.judge(written).is_ok()
    }

    /// What a play by `to_move()` would do. It is an error as for `play`, and for a pass.
    pub fn effect(&self, written: &Move) -> Result<Effect, Error> {
        if written.is_pass() {
            return illegal("a pass is not a play");
        }
        Ok(self.book.effect_of(self.pile, self.judge(written)?))
    }

    /// The play that a move by `to_move()` means, or why it is not allowed.
    pub fn judge(&self, written: &Move) -> Result<Play, Error> {
        let missing = self.book.ranking.missing(self.hands[self.to_move], written.cards());
        let is_lead = self.pile.size == 0;
        match written.is_pass() {
            _ if self.is_over => illegal("the deal is over"),
            true if self.is_offer => illegal("an offer is taken or declined, not passed"),
            true if is_lead => illegal("the leader may not pass"),
            true => Ok(Play::PASS),
            false if !missing.is_empty() => illegal(format!("seat {} does not hold {}", self.to_move, some(&missing))),
            false => {
                let is_barred = is_lead && !self.book.rules.lead_bomb;
                let bombs = !is_barred || self.book.is_bomb(self.pile, self.leads(self.to_move)[0]);
                self.book.judge(self.pile, written, self.is_offer, bombs)
            }
        }
    }

    /// Makes a move for `to_move()`. After an error, nothing has changed.
    pub fn play(&mut self, written: &Move) -> Result<(), Error> {
        self.make(self.judge(written)?);
        Ok(())
    }

    /// Turns down an offer. This is not a pass.
    pub fn decline(&mut self) -> Result<(), Error> {
        if !self.is_offer {
            return illegal("there is no offer to decline");
        }
        self.make(Play::PASS);
        Ok(())
    }

    /// Makes a play that `list_plays` or `judge` gave for this position. It is not checked again.
    #[inline(always)]
    pub fn make(&mut self, play: Play) {
        self.make_and_tell(play, &mut ());
    }

    /// The same, and tells what happens.
    #[inline(always)]
    pub fn make_and_tell(&mut self, play: Play, events: &mut impl Listener) {
        if play.is_pass() {
            return if self.is_offer { self.next_offer(events) } else { self.trick.pass(events) };
        }
        let (seat, rules) = (self.to_move, &self.book.rules);
        self.hands[seat] -= play.cards();
        self.trick.put(seat, play, self.is_offer, events);
        self.is_offer = false;
        if !self.holders.contains(seat) && self.ends(events) {
            return;
        }
        if self.top_effect.clears {
            self.trick.clear(events);
        } else if rules.quick_clear | rules.bomb_out_of_turn | self.top_effect.skips {
            self.offered = Seats(self.holders.0 & !self.locked.0).without(seat);
            self.next_offer(events);
        } else {
            self.trick.move_on(seat, events);
        }
    }

    /// Makes the next offer that the last play is owed. After the last one, the trick goes on.
    fn next_offer(&mut self, events: &mut impl Listener) {
        let mut plays = Vec::new();
        while !self.offered.is_empty() {
            let seat = self.offered.next_after(self.last);
            self.offered = self.offered.without(seat);
            self.book.offers(self.pile, self.hands[seat], &mut plays);
            if !plays.is_empty() {
                (self.trick.to_move, self.is_offer) = (seat, true);
                return;
            }
        }
        self.is_offer = false;
        if self.top_effect.skips && !self.waiting.is_empty() {
            let seat = self.waiting.next_after(self.last);
            self.trick.waiting = self.waiting.without(seat);
            events.tell(|| Event::Skipped { seat });
        }
        self.trick.move_on(self.last, events);
    }

    /// Ends the deal if the seat that just went out was the last that it needed.
    fn ends(&mut self, events: &mut impl Listener) -> bool {
        if self.book.rules.ending == Ending::PlayOut && self.holders.0 & (self.holders.0 - 1) != 0 {
            return false;
        }
        let seats = self.hands.len();
        let mut rest: BySeat<usize> = self.holders.iter().collect();
        rest.sort_by_key(|&seat| (self.count_at_the_end(seat), (seat + seats - self.last) % seats));
        for (place, &seat) in (self.out..).zip(rest.iter()) {
            self.trick.places[seat] = Some(place);
        }
        self.is_over = true;
        events.tell(|| Event::DealEnded { finish: self.finish(), points: self.points() });
        true
    }

    fn count_at_the_end(&self, seat: usize) -> usize {
        let Rulebook { rules, ranking, .. } = self.book;
        let face_value = |unit| match ranking.card(unit).rank {
            Rank::Two if rules.order == Order::AceHigh => 2,
            rank => rank as usize + 3,
        };
        let hand = self.hands[seat];
        if rules.ending == Ending::CountValues { hand.units().map(face_value).sum() } else { hand.len() }
    }
}

fn some(cards: &[Card]) -> String {
    format_cards(&cards[..cards.len().min(8)]) + if cards.len() > 8 { " ..." } else { "" }
}
