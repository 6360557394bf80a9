//! Checks the options of a rule set, one by one and in combination.

use crate::rules::{Lead, Rules};
use crate::seats::MOST_PLAYERS;
use crate::{Card, Error};

/// An option, and those that it cannot be combined with. One counts as set where it is not at its default.
const REFUSED: [(&str, &str); 7] = [
    ("order", "joker revolution sequences suit_lock spade_three"),
    ("royal_bombs", "sequences suit_lock"),
    ("suit_lock", "decks bomb_count pair_tops_bomb quick_clear"),
    ("trick", "beat_own bomb_out_of_turn"),
    ("communism", "exchange_return"),
    (
        "plays",
        "decks jokers order equal_rank revolution quick_clear bomb_count bomb_clears bomb_out_of_turn pair_tops_bomb \
         lead_bomb royal_bombs finish_on_bomb sequences eight_cut suit_lock spade_three",
    ),
    ("lead_card_played", "lead_bomb"),
];
const BIG_TWO_ONLY: [&str; 3] = ["straights", "flush", "triples"];

impl Rules {
    pub(crate) fn check(&self) -> Result<(), Error> {
        self.fault_in_a_value().or_else(|| self.refused_pair()).map_or(Ok(()), |fault| Err(Error::Rules(fault)))
    }

    fn fault_in_a_value(&self) -> Option<String> {
        let ranges =
            [("players", self.players, 3, MOST_PLAYERS), ("decks", self.decks, 1, 3), ("jokers", self.jokers, 0, 2)];
        if let Some((name, value, least, most)) = ranges.iter().find(|range| !(range.2..=range.3).contains(&range.1)) {
            return Some(format!("{name} must be a whole number from {least} to {most}, not {value}."));
        }
        let (pairs, smallest_hand) = (self.players / 2, self.deck().len() / self.players);
        if matches!(self.first_lead, Lead::President | Lead::Scum) {
            Some("first_lead must be left-of-dealer or a card such as 3S.".into())
        } else if self.jokers == 0 && [self.first_lead, self.later_lead].contains(&Lead::Holder(Card::JOKER)) {
            Some("JK cannot choose the leader with jokers=0: nobody would hold a joker.".into())
        } else if self.exchange.len() > pairs {
            Some(format!("exchange has more pairs than players={} can make: at most {pairs}.", self.players))
        } else if self.exchange.iter().any(|&count| count > smallest_hand) {
            Some(format!("exchange needs more cards than the smallest hand has: at most {smallest_hand}."))
        } else {
            None
        }
    }

    fn refused_pair(&self) -> Option<String> {
        let (options, defaults) = (self.options(), Rules::default().options());
        let set = |name: &str| {
            let option = options.iter().find(|option| option.0 == name && !defaults.contains(option))?;
            Some(format!("{name}={}", option.1))
        };
        for (name, others) in REFUSED {
            // Of the other orders, only the one with wild 2s refuses anything.
            let one = set(name).filter(|setting| setting != "order=ace-high");
            if let Some((one, other)) = one.zip(others.split_whitespace().find_map(set)) {
                return Some(format!("{one} cannot be combined with {other}."));
            }
        }
        let other = BIG_TWO_ONLY.into_iter().find_map(set).filter(|_| set("plays").is_none())?;
        Some(format!("{other} cannot be combined with plays=sets: it needs plays=big-two."))
    }
}
