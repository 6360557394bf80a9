//! The order of the cards under a rule set.

use crate::cards::SUITS;
use crate::rules::{Order, Suits};
use crate::{Card, Hand, Rank, Rules, Suit, Unit};

/// Under `red-three-high`, the place of wild 2s among the best and worst cards. No set has this rank.
pub(crate) const WILD_TWOS: u8 = 12;

/// A rank is known by its index, which is also its strength unless there is a revolution.
#[derive(Debug)]
pub struct Ranking {
    /// The strength of the top rank.
    pub top: u8,
    /// The rank of the jokers, which is the last.
    pub joker: u8,
    /// Low to high.
    pub suits: [Suit; 4],
    /// What each rank's cards show.
    pub(crate) faces: [Rank; 17],
    units: [Unit; 53],
}

impl Ranking {
    pub(crate) fn new(rules: &Rules) -> Ranking {
        let suits = match rules.suits {
            Suits::Cdhs => SUITS,
            Suits::Dchs => [Suit::Diamonds, Suit::Clubs, Suit::Hearts, Suit::Spades],
            Suits::Cshd => [Suit::Clubs, Suit::Spades, Suit::Hearts, Suit::Diamonds],
        };
        let top = if rules.order == Order::RedThreeHigh { 13 } else { 12 };
        let joker = top + if rules.royal_bombs { 3 } else { 1 };
        let mut ranking = Ranking { top, joker, suits, faces: [Rank::Joker; 17], units: [Hand::JOKER; 53] };
        for (card, suit) in Card::deck().zip(SUITS.into_iter().cycle()) {
            let rank = match (card.rank, suit) {
                (Rank::Jack, Suit::Hearts | Suit::Spades) if rules.royal_bombs => top + 1,
                (Rank::King, Suit::Hearts) if rules.royal_bombs => top + 2,
                (Rank::Three, Suit::Diamonds | Suit::Hearts) if rules.order == Order::RedThreeHigh => top,
                (face, _) if rules.order == Order::AceHigh => (face as u8 + 1) % 13,
                (face, _) => face as u8,
            };
            ranking.faces[usize::from(rank)] = card.rank;
            ranking.units[card.index()] = 4 * rank + ranking.place_of(suit);
        }
        ranking
    }

    pub(crate) fn place_of(&self, suit: Suit) -> u8 {
        self.suits.iter().take_while(|&&other| other != suit).count() as u8
    }

    /// The suits whose places are these bits, in the order C D H S.
    pub fn suits_in(&self, bits: u8) -> impl Iterator<Item = Suit> {
        SUITS.into_iter().filter(move |&suit| bits >> self.place_of(suit) & 1 == 1)
    }

    #[inline]
    pub fn strength(&self, rank: u8, reversed: bool) -> u8 {
        if reversed && rank <= self.top { self.top - rank } else { rank }
    }

    /// 0 below the top rank, 1 for the top rank, and one more for each rank above it.
    #[inline]
    pub fn tier(&self, rank: u8, reversed: bool) -> u8 {
        (self.strength(rank, reversed) + 1).saturating_sub(self.top)
    }

    /// Every unit that is stronger than a rank, without the jokers.
    #[inline]
    pub fn above(&self, rank: u8, reversed: bool) -> u64 {
        let from = |rank: u8| u64::MAX.unbounded_shl(4 * u32::from(rank));
        if reversed && rank <= self.top { !from(rank) | from(self.top + 1) } else { from(rank + 1) }
    }

    #[inline]
    pub fn unit(&self, card: Card) -> Unit {
        self.units[card.index()]
    }

    #[inline]
    pub fn rank_of(&self, unit: Unit) -> u8 {
        if unit == Hand::JOKER { self.joker } else { unit / 4 }
    }

    pub fn card(&self, unit: Unit) -> Card {
        match unit {
            Hand::JOKER => Card::JOKER,
            _ => Card { rank: self.faces[usize::from(unit / 4)], suit: Some(self.suits[usize::from(unit % 4)]) },
        }
    }

    /// There must be no more than three copies of a card.
    pub fn pack(&self, cards: &[Card]) -> Hand {
        cards.iter().map(|&card| Hand::of(self.unit(card))).sum()
    }

    /// The cards of a packed hand, worst first.
    pub fn unpack(&self, hand: Hand) -> Vec<Card> {
        hand.units().map(|unit| self.card(unit)).collect()
    }

    /// Those of `cards` that a hand lacks, sorted.
    pub(crate) fn missing(&self, mut hand: Hand, cards: &[Card]) -> Vec<Card> {
        let mut missing = Vec::new();
        for &card in cards {
            match self.unit(card) {
                unit if hand.count(unit) > 0 => hand -= Hand::of(unit),
                _ => missing.push(card),
            }
        }
        missing.sort();
        missing
    }
}
