//! One leg between the agent and its opponents, as in `arena_sdk/rl/episode.py`.

use arena_rules::{BySeat, Card, Deal, Event, Hand, Kind, Leg, Play, Seats};
use rand_mt::Mt;
use tiny_keccak::{Hasher, Shake, Xof};

use super::encoder::Encoder;

/// The number that all the cards come from, and each player's seed.
pub type Start = (u128, Vec<u64>);

/// The first three play as the example bots of those names do.
#[derive(Clone, Copy, PartialEq)]
pub enum Opponent {
    Lowest,
    Greedy,
    Random,
    Policy,
}

impl Opponent {
    pub fn named(name: &str) -> Opponent {
        match name {
            "lowest" => Opponent::Lowest,
            "greedy" => Opponent::Greedy,
            "random" => Opponent::Random,
            _ => Opponent::Policy,
        }
    }
}

/// What has been seen of the current deal, beyond what its trick shows.
#[derive(Default)]
pub struct Tally {
    /// Where the deal starts among the leg's events.
    pub first_event: usize,
    pub played: BySeat<Hand>,
    pub in_trick: Hand,
    /// The seats that have passed or been skipped since the last play.
    pub passed: Seats,
    seen: usize,
}

pub struct Episode {
    pub start: Start,
    pub taken: Vec<usize>,
    /// The points and the deals that the agent has been paid for.
    pub paid: (u32, usize),
    pub leg: Leg,
    /// The agent's.
    pub player: usize,
    pub tally: Tally,
    /// The cards picked so far in an exchange.
    pub chosen: Hand,
    /// What each action that is allowed now would do.
    choices: Vec<(usize, Play)>,
    plays: Vec<Play>,
    randoms: Vec<Option<Box<Mt>>>,
}

impl Episode {
    pub fn new(encoder: &Encoder, deals: usize, start: Start) -> Episode {
        let (book, seed) = (encoder.book, start.0.to_string());
        let shuffles = (0..deals).map(|deal| shuffled(encoder.deck.clone(), &seed, deal)).collect();
        let leg = Leg::new(book, shuffles).expect("these are the deck");
        let (player, randoms) = ((start.0 % book.rules.players as u128) as usize, vec![None; book.rules.players]);
        let (taken, paid, tally, chosen, choices, plays) = Default::default();
        Episode { start, taken, paid, leg, player, tally, chosen, choices, plays, randoms }
    }

    pub fn actions(&self) -> impl Iterator<Item = usize> {
        self.choices.iter().map(|choice| choice.0)
    }

    /// Plays on until an action is needed. Returns who owes it, counted clockwise from the agent.
    pub fn advance(&mut self, encoder: &Encoder, opponents: &[Opponent]) -> usize {
        self.choices.clear();
        let owing = loop {
            let Some(asked) = self.leg.decision() else {
                // An empty mask would make a softmax divide by zero.
                self.choices.push((0, Play::PASS));
                break 0;
            };
            let step = if asked.player < self.player { opponents.len() + 1 } else { 0 } + asked.player - self.player;
            let opponent = if step == 0 { Opponent::Policy } else { opponents[step - 1] };
            let Some(deal) = self.leg.deal() else {
                let hand = self.leg.hands()[asked.seat];
                if opponent == Opponent::Policy {
                    self.choices.extend(encoder.gifts(hand - self.chosen));
                    break step;
                }
                self.leg.give(hand.worst(asked.give)).expect("the cards are in the hand");
                continue;
            };
            deal.list_plays(&mut self.plays);
            let play = match opponent {
                Opponent::Policy if self.plays.len() > 1 => {
                    self.choices.extend(self.plays.iter().map(|&play| (encoder.action_of(play), play)));
                    break step;
                }
                _ if deal.is_offer() => Play::PASS,
                Opponent::Greedy if deal.table_play().is_none() => greedy_lead(deal, &self.plays),
                Opponent::Random if self.plays.len() > 1 => {
                    let random = self.randoms[asked.player].get_or_insert_with(|| seeded(self.start.1[asked.player]));
                    self.plays[below(random, self.plays.len() as u32)]
                }
                _ => self.plays[0],
            };
            self.leg.make(play);
        };
        self.tally.follow(self.leg.events());
        owing
    }

    /// Takes one of the `actions`.
    pub fn act(&mut self, action: usize) {
        let choice = self.choices.iter().find(|choice| choice.0 == action).zip(self.leg.decision());
        let Some((&(_, play), asked)) = choice else { return };
        self.taken.push(action);
        if asked.give == 0 {
            return self.leg.make(play);
        }
        self.chosen += play.cards();
        if self.chosen.len() == asked.give {
            self.leg.give(std::mem::take(&mut self.chosen)).expect("the cards are in the hand");
        }
    }

    pub fn pay(&mut self) -> [i64; 3] {
        let is_over = self.leg.is_over();
        let due = (self.leg.points()[self.player], self.leg.start().number + usize::from(is_over));
        let paid = std::mem::replace(&mut self.paid, due);
        [(due.0 - paid.0).into(), (due.1 - paid.1) as i64, is_over.into()]
    }
}

impl Tally {
    fn follow(&mut self, events: &[Event]) {
        for (index, event) in events.iter().enumerate().skip(self.seen) {
            match *event {
                Event::DealStarted(ref start) => {
                    let played = start.counts.iter().map(|_| Hand::EMPTY).collect();
                    *self = Tally { first_event: index, played, ..Tally::default() };
                }
                Event::Played { seat, play, .. } => {
                    self.played[seat] += play.cards();
                    (self.in_trick, self.passed) = (self.in_trick + play.cards(), Seats(0));
                }
                Event::Passed { seat } | Event::Skipped { seat } => self.passed.0 |= 1 << seat,
                Event::Cleared { .. } => (self.in_trick, self.passed) = Default::default(),
                _ => {}
            }
        }
        self.seen = events.len();
    }
}

fn greedy_lead(deal: &Deal, plays: &[Play]) -> Play {
    let strength = |play: &Play| deal.book().strength_of(*play, deal.reversed());
    let mut natural = plays.iter().filter(|play| play.wilds == 0);
    let lowest = natural.clone().next().map(strength);
    *natural.rfind(|play| Some(strength(play)) == lowest && play.kind != Kind::Sequence).unwrap_or(&plays[0])
}

/// As `arena_sdk.seeds.shuffles` gives it.
fn shuffled(mut deck: Vec<Card>, seed: &str, deal: usize) -> Vec<Card> {
    let (mut shake, deal, mut stream) = (Shake::v256(), deal.to_string(), vec![0; 8 * deck.len()]);
    shake.update(format!("president-arena/1{}:{seed}4:deck{}:{deal}", seed.len(), deal.len()).as_bytes());
    shake.squeeze(&mut stream);
    for (last, &draw) in stream.as_chunks().0.iter().enumerate().rev() {
        deck.swap(last, (u64::from_be_bytes(draw) % (last as u64 + 1)) as usize);
    }
    deck
}

/// As Python's `Random(seed)`.
fn seeded(seed: u64) -> Box<Mt> {
    Box::new(Mt::new_with_key([seed as u32, (seed >> 32) as u32].into_iter().take(if seed >> 32 == 0 { 1 } else { 2 })))
}

/// As Python's `Random.choice` draws an index.
fn below(random: &mut Mt, bound: u32) -> usize {
    loop {
        let drawn = random.next_u32() >> bound.leading_zeros();
        if drawn < bound {
            return drawn as usize;
        }
    }
}
