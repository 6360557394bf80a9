//! Counts what `arena_sdk/rl/tally.py` counts. Python says where each section is, and which number each action has.

use std::collections::HashMap;

use arena_rules::{Card, Event, Hand, Pile, Play, Question, Rulebook, Trick, ones, parse_cards};
use pyo3::PyResult;
use rustc_hash::FxHashMap;

use super::episode::Episode;
use crate::{move_of, refusal};

macro_rules! sections {
    ($($name:ident)*) => {
        /// Where each starts. One that this version of the encoding lacks is at 0, where only `hand` can be.
        struct Sections { $($name: usize),* }

        impl Sections {
            fn new(starts: &HashMap<String, usize>) -> Sections {
                Sections { $($name: starts.get(stringify!($name)).copied().unwrap_or_default()),* }
            }
        }
    };
}

sections! {
    hand unseen given received hand_ranks unseen_ranks trick_ranks played_ranks table table_kind table_cards table_ranks
    table_size table_suits kind to_give reversed locked_suits counts last_player passed locked_out places last_places
}

pub struct Encoder {
    pub book: &'static Rulebook,
    pub deck: Vec<Card>,
    pub most: Vec<f32>,
    /// How many there are.
    pub actions: usize,
    at: Sections,
    /// By unit, a card's place in a section of cards.
    card_at: [usize; Hand::JOKER as usize + 1],
    ranks: usize,
    by_likeness: FxHashMap<Play, usize>,
    first_give: usize,
}

impl Encoder {
    pub fn new(
        book: &'static Rulebook,
        cards: &str,
        moves: &[String],
        starts: &HashMap<String, usize>,
        most: Vec<f32>,
    ) -> PyResult<Encoder> {
        let (cards, mut card_at) = (parse_cards(cards).map_err(refusal)?, [0; Hand::JOKER as usize + 1]);
        for (index, &card) in cards.iter().enumerate() {
            card_at[usize::from(book.ranking.unit(card))] = index;
        }
        let mut by_likeness = FxHashMap::default();
        for (action, text) in moves.iter().enumerate() {
            by_likeness.insert(book.likeness(book.read(Pile::default(), &move_of(text)?).map_err(refusal)?), action);
        }
        let (first_give, ranks) = (moves.len(), usize::from(book.ranking.joker) + usize::from(book.rules.jokers > 0));
        let (at, deck, actions) = (Sections::new(starts), book.rules.deck(), first_give + cards.len());
        Ok(Encoder { book, deck, most, actions, at, card_at, ranks, by_likeness, first_give })
    }

    pub fn action_of(&self, play: Play) -> usize {
        self.by_likeness[&self.book.likeness(play)]
    }

    pub fn gifts(&self, hand: Hand) -> impl Iterator<Item = (usize, Play)> {
        let gifts = arena_expert::policy::gifts(self.book, hand).into_iter();
        let unit = |gift: Play| usize::from(gift.cards().units().next().unwrap_or_default());
        gifts.map(move |gift| (self.first_give + self.card_at[unit(gift)], gift))
    }

    /// Fills `counts`, which must be all 0, for the seat that is to decide, or at the end for the agent's.
    pub fn count(&self, episode: &Episode, counts: &mut [u8]) {
        let (leg, tally, at) = (&episode.leg, &episode.tally, &self.at);
        let (asked, start, events) = (leg.decision(), leg.start(), &leg.events()[tally.first_event..]);
        let seat = asked.map_or_else(|| start.players.seat_of(episode.player), |asked| asked.seat);
        let trick = leg.deal().map_or_else(|| followed(self.book, events), |deal| **deal);
        let (hand, unseen) = (leg.hands()[seat], leg.hands().iter().copied().sum::<Hand>() - leg.hands()[seat]);
        for (cards, by_card, by_rank) in
            [(hand - episode.chosen, at.hand, at.hand_ranks), (unseen, at.unseen, at.unseen_ranks)]
        {
            self.by_card(cards, &mut counts[by_card..]);
            self.by_rank(cards, &mut counts[by_rank..]);
        }
        self.by_card(episode.chosen, &mut counts[at.given..]);
        for event in &events[1..] {
            let Event::CardsGiven(gift) = event else { break };
            for (_, section) in
                [(gift.giver, at.given), (gift.receiver, at.received)].into_iter().filter(|each| each.0 == seat)
            {
                self.by_card(gift.cards, &mut counts[section..]);
            }
        }
        self.by_rank(tally.in_trick, &mut counts[at.trick_ranks..]);
        if let Some(asked) = asked {
            counts[at.kind + asked.kind as usize] = 1;
            counts[at.to_give] =
                if asked.kind == Question::Exchange { (asked.give - episode.chosen.len()) as u8 } else { 0 };
        }
        self.count_table(&trick, counts);
        // Seats count clockwise from this one.
        for (offset, other) in (seat..start.counts.len()).chain(0..seat).enumerate() {
            self.by_rank(tally.played[other], &mut counts[at.played_ranks + offset * self.ranks..]);
            counts[at.counts + offset] = trick.counts()[other];
            counts[at.last_player + offset] = (trick.last_player() == Some(other)).into();
            counts[at.passed + offset] = tally.passed.contains(other).into();
            counts[at.locked_out + offset] = trick.locked_out().contains(other).into();
            counts[at.places + offset] = trick.places()[other].map_or(0, |place| place + 1);
            counts[at.last_places + offset] = start.places.get(other).map_or(0, |place| place + 1);
        }
    }

    fn count_table(&self, trick: &Trick, counts: &mut [u8]) {
        let (at, pile, table) = (&self.at, trick.pile(), trick.table_play().unwrap_or(Play::PASS));
        counts[at.reversed] = pile.reversed.into();
        if pile.suits != 0 {
            for suit in self.book.ranking.suits_in(pile.suits) {
                counts[at.locked_suits + suit as usize] = pile.locked.into();
                counts[at.table_suits + suit as usize] |= u8::from(at.table_suits > 0);
            }
        }
        if at.table > 0 {
            counts[at.table + self.action_of(table)] = 1;
            return;
        }
        self.by_card(table.cards(), &mut counts[at.table_cards..]);
        if pile.size > 0 {
            counts[at.table_kind + pile.kind as usize] = 1;
            counts[at.table_size] = pile.size;
            table.ranks().for_each(|rank| counts[at.table_ranks + usize::from(rank)] = 1);
        }
    }

    fn by_card(&self, cards: Hand, section: &mut [u8]) {
        for unit in ones(cards.bits()).chain((cards.jokers > 0).then_some(Hand::JOKER)) {
            section[self.card_at[usize::from(unit)]] += cards.count(unit) as u8;
        }
    }

    fn by_rank(&self, cards: Hand, section: &mut [u8]) {
        let (counts, joker) = (cards.rank_counts(), usize::from(self.book.ranking.joker));
        for (rank, count) in section[..joker].iter_mut().enumerate() {
            *count = (counts >> (4 * rank) & 15) as u8;
        }
        if cards.jokers > 0 {
            section[joker] = cards.jokers;
        }
    }
}

/// The table after these events, which begin with a deal's start.
fn followed(book: &'static Rulebook, events: &[Event]) -> Trick {
    let mut trick = Trick::at_start(book, &Default::default());
    events.iter().for_each(|event| trick.follow(event));
    trick
}
