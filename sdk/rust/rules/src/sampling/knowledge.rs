//! What a seat can deduce for certain about the hands that it cannot see. A pass proves nothing.

use crate::rules::ExchangeReturn;
use crate::{BySeat, CardsGiven, Event, Hand, Kind, Play, Unit, View};

/// After a forced exchange, of two seats' cards together, one has the `size` best and the other the worst.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Split {
    pub high: usize,
    pub low: usize,
    pub size: usize,
}

/// By seat: the cards that it has played, those that it must still hold, and what its other cards can be.
#[derive(Clone, Debug)]
pub struct Knowledge {
    pub played: BySeat<Hand>,
    pub held: BySeat<Hand>,
    /// A bit for each unit.
    pub possible: BySeat<u128>,
    pub(crate) splits: Vec<Split>,
}

impl Knowledge {
    pub fn new(view: &View) -> Knowledge {
        let nothing: BySeat<Hand> = view.counts().iter().map(|_| Hand::EMPTY).collect();
        let possible = nothing.iter().map(|_| u128::MAX).collect();
        let mut knowledge = Knowledge { played: nothing, held: nothing, possible, splits: Vec::new() };
        for pair in view.gifts().collect::<Vec<_>>().chunks(2) {
            knowledge.learn_from_exchange(view, pair[0], pair.get(1).map(|back| back.cards));
        }
        let (mut leading, mut reversed) = (true, false);
        for event in view.events() {
            match *event {
                Event::PlayStarted { leader } => knowledge.learn_from_leader(view, leader),
                Event::Played { seat, play, .. } => {
                    knowledge.played[seat] += play.cards();
                    knowledge.held[seat] = knowledge.held[seat].without(play.cards());
                    if std::mem::take(&mut leading) && !view.book.rules.lead_bomb {
                        knowledge.learn_from_lead(view, seat, play, reversed);
                    }
                }
                Event::Cleared { .. } => leading = true,
                Event::Revolution { reversed: now } => reversed = now,
                _ => {}
            }
        }
        (knowledge.held[view.seat()], knowledge.possible[view.seat()]) = (view.own_cards(), 0);
        knowledge
    }

    /// Whether a seat can hold a card beside those that it must hold.
    #[inline]
    pub fn is_possible(&self, seat: usize, unit: Unit) -> bool {
        self.possible[seat] >> unit & 1 == 1
    }

    pub(crate) fn allows_hand(&self, seat: usize, hand: Hand) -> bool {
        hand.contains(self.held[seat]) && (hand - self.held[seat]).units().all(|unit| self.is_possible(seat, unit))
    }

    /// Whether the seats can hold these hands.
    pub fn allows(&self, hands: &[Hand]) -> bool {
        hands.iter().enumerate().all(|(seat, &hand)| self.allows_hand(seat, hand)) && self.keeps_the_splits(hands)
    }

    /// Whether these hands agree with the forced exchanges between other seats.
    pub fn keeps_the_splits(&self, hands: &[Hand]) -> bool {
        self.splits.iter().all(|&Split { high, low, size }| {
            let (best, worst) = (hands[high] + self.played[high], hands[low] + self.played[low]);
            best.best(size).units().next() >= worst.units().last() && worst.units().nth(size - 1) <= best.units().next()
        })
    }

    fn learn_from_exchange(&mut self, view: &View, gift: CardsGiven, back: Option<Hand>) {
        let (rules, upper, lower, size) = (&view.book.rules, gift.receiver, gift.giver, gift.count);
        let (returns_lowest, dealt) = (rules.exchange_return == ExchangeReturn::Lowest, &view.start().counts);
        match back {
            _ if view.seat() == upper => {
                self.held[lower] += back.unwrap_or_default();
                self.bound(lower, gift.cards, rules.communism);
            }
            Some(back) if view.seat() == lower => {
                self.held[upper] = if rules.communism { gift.cards } else { gift.cards.without(back) };
                if rules.communism || returns_lowest {
                    self.bound(upper, back, !rules.communism);
                }
            }
            _ if returns_lowest => self.splits.push(Split { high: upper, low: lower, size }),
            _ if rules.communism && usize::from(dealt[upper].min(dealt[lower])) >= 2 * size => {
                self.splits.push(Split { high: lower, low: upper, size });
            }
            _ => {}
        }
    }

    /// The seat had to give its worst cards, or else its best.
    fn bound(&mut self, seat: usize, gave: Hand, kept_better: bool) {
        if let Some((worst, best)) = gave.units().next().zip(gave.units().last()) {
            self.possible[seat] &= if kept_better { u128::MAX << best } else { (2 << worst) - 1 };
        }
    }

    fn learn_from_leader(&mut self, view: &View, leader: usize) {
        let (book, start) = (view.book, view.start());
        let Some(card) = book.rules.lead_card(!start.places.is_empty()) else { return };
        let unit = book.ranking.unit(card);
        if self.held[leader].count(unit) == 0 {
            self.held[leader] += Hand::of(unit);
        }
        for seat in (start.dealer + 1..).map(|seat| seat % book.rules.players).take_while(|&seat| seat != leader) {
            self.possible[seat] &= !(1 << unit);
        }
    }

    /// A seat that leads a bomb under `lead_bomb = false` holds nothing else.
    fn learn_from_lead(&mut self, view: &View, seat: usize, lead: Play, reversed: bool) {
        let ranking = &view.book.ranking;
        if lead.kind == Kind::Set && ranking.tier(lead.rank, reversed) > 0 {
            let bombs = (0..=Hand::JOKER).filter(|&unit| ranking.tier(ranking.rank_of(unit), reversed) > 0);
            self.possible[seat] &= bombs.fold(0, |bits, unit| bits | 1 << unit);
        }
    }
}
