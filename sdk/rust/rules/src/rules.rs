//! A rule set and the values of its options. docs/rules.md says what each option means.

use std::str::FromStr;

use crate::{Card, Error};

/// An option's value as text: `true`, `wild`, `3S` or `2,1`.
trait Value: Sized {
    fn read(text: &str) -> Option<Self>;
    fn write(&self) -> String;
}

macro_rules! plain_values {
    ($($kind:ty),*) => {$(
        impl Value for $kind {
            fn read(text: &str) -> Option<Self> {
                text.parse().ok()
            }

            fn write(&self) -> String {
                self.to_string()
            }
        }
    )*};
}

macro_rules! choices {
    ($($kind:ident { $($choice:ident = $text:literal),* })*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $kind { $($choice),* }

        impl Value for $kind {
            fn read(text: &str) -> Option<Self> {
                match text { $($text => Some(Self::$choice),)* _ => None }
            }

            fn write(&self) -> String {
                match self { $(Self::$choice => $text),* }.to_owned()
            }
        }
    )*};
}

macro_rules! options {
    ($($name:ident: $kind:ty = $default:expr,)*) => {
        /// `Rules::default()` is the classic game. A [`Rulebook`](crate::Rulebook) checks a rule set, and plays by it.
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        pub struct Rules { $(pub $name: $kind),* }

        impl Default for Rules {
            fn default() -> Rules {
                Rules { $($name: $default),* }
            }
        }

        impl Rules {
            /// Every option's name, with its value as text.
            pub fn options(&self) -> Vec<(&'static str, String)> {
                vec![$((stringify!($name), self.$name.write())),*]
            }

            fn set(&mut self, name: &str, text: &str) -> Result<(), Error> {
                let refusal = || Error::Rules(format!("{name} cannot be {text:?}."));
                match name {
                    $(stringify!($name) => self.$name = Value::read(text).ok_or_else(refusal)?,)*
                    _ => return Err(Error::Rules(format!("There is no option {name:?}."))),
                }
                Ok(())
            }
        }
    };
}

options! {
    players: usize = 4,
    decks: usize = 1,
    jokers: usize = 0,
    joker: Joker = Joker::High,
    order: Order = Order::TwoHigh,
    dealer: Dealer = Dealer::President,
    reseat: bool = true,
    exchange: Vec<usize> = vec![1],
    exchange_return: ExchangeReturn = ExchangeReturn::Any,
    communism: bool = false,
    first_lead: Lead = Lead::LeftOfDealer,
    later_lead: Lead = Lead::President,
    trick: TrickEnd = TrickEnd::UntilAllPass,
    pass_locks: bool = false,
    beat_own: bool = false,
    equal_rank: EqualRank = EqualRank::No,
    revolution: Revolution = Revolution::No,
    bomb_count: BombCount = BombCount::Same,
    bomb_clears: bool = false,
    bomb_out_of_turn: bool = false,
    pair_tops_bomb: bool = false,
    lead_bomb: bool = true,
    royal_bombs: bool = false,
    finish_on_bomb: FinishOnBomb = FinishOnBomb::Allowed,
    quick_clear: bool = false,
    ending: Ending = Ending::PlayOut,
    sequences: bool = false,
    eight_cut: bool = false,
    suit_lock: bool = false,
    spade_three: bool = false,
    plays: Plays = Plays::Sets,
    suits: Suits = Suits::Cdhs,
    straights: Straights = Straights::TwoHigh,
    flush: Flush = Flush::TopCard,
    triples: bool = true,
    lead_card_played: bool = false,
}

plain_values!(bool, usize);

choices! {
    Joker { High = "high", Wild = "wild" }
    Order { TwoHigh = "two-high", AceHigh = "ace-high", RedThreeHigh = "red-three-high" }
    Dealer { President = "president", Scum = "scum" }
    ExchangeReturn { Any = "any", Lowest = "lowest" }
    TrickEnd { UntilAllPass = "until-all-pass", OneLap = "one-lap" }
    EqualRank { No = "no", Allowed = "allowed", Skips = "skips" }
    Revolution { No = "no", Lead = "lead", Any = "any" }
    BombCount { Same = "same", OneFewer = "one-fewer", Single = "single" }
    FinishOnBomb { Allowed = "allowed", Scum = "scum" }
    Ending { PlayOut = "play-out", CountCards = "count-cards", CountValues = "count-values" }
    Plays { Sets = "sets", BigTwo = "big-two" }
    Suits { Cdhs = "CDHS", Dchs = "DCHS", Cshd = "CSHD" }
    Straights { TwoHigh = "two-high", HongKong = "hong-kong", Poker = "poker" }
    Flush { TopCard = "top-card", SuitFirst = "suit-first" }
}

/// Who leads a deal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lead {
    LeftOfDealer,
    President,
    Scum,
    Holder(Card),
}

impl Value for Lead {
    fn read(text: &str) -> Option<Lead> {
        match text {
            "left-of-dealer" => Some(Lead::LeftOfDealer),
            "president" => Some(Lead::President),
            "scum" => Some(Lead::Scum),
            card => card.parse().ok().map(Lead::Holder),
        }
    }

    fn write(&self) -> String {
        match self {
            Lead::LeftOfDealer => "left-of-dealer".into(),
            Lead::President => "president".into(),
            Lead::Scum => "scum".into(),
            Lead::Holder(card) => card.to_string(),
        }
    }
}

impl Value for Vec<usize> {
    fn read(text: &str) -> Option<Self> {
        text.split_terminator(',').map(Value::read).collect()
    }

    fn write(&self) -> String {
        self.iter().map(Value::write).collect::<Vec<_>>().join(",")
    }
}

/// The named rule sets, each as its differences from the classic game.
pub const PRESETS: [(&str, &str); 10] = [
    ("classic", ""),
    ("office", "players=6 exchange=3,2,1"),
    ("communism", "communism=true exchange=2,2"),
    ("west-coast", "order=ace-high"),
    ("red-three", "order=red-three-high"),
    ("revolution", "revolution=lead jokers=2 exchange=2,1"),
    ("royal", "royal_bombs=true bomb_count=one-fewer"),
    (
        "party",
        "first_lead=3S bomb_count=single bomb_clears=true lead_bomb=false finish_on_bomb=scum equal_rank=skips \
         quick_clear=true beat_own=true",
    ),
    (
        "uecda",
        "players=5 jokers=1 joker=wild exchange=2,1 reseat=false first_lead=3D later_lead=3D pass_locks=true \
         beat_own=true revolution=any sequences=true eight_cut=true suit_lock=true spade_three=true",
    ),
    ("big-two", "plays=big-two suits=DCHS exchange=2,1 first_lead=3D lead_card_played=true"),
];

const TWO_DECKS_FROM: usize = 9;

impl Rules {
    /// Every card in play, sorted.
    pub fn deck(&self) -> Vec<Card> {
        let cards = Card::deck().chain(std::iter::repeat_n(Card::JOKER, self.jokers));
        cards.flat_map(|card| std::iter::repeat_n(card, self.decks)).collect()
    }

    /// The card whose holder leads a deal, if a card decides that.
    pub fn lead_card(&self, later_deal: bool) -> Option<Card> {
        match if later_deal { self.later_lead } else { self.first_lead } {
            Lead::Holder(card) => Some(card),
            _ => None,
        }
    }
}

impl FromStr for Rules {
    type Err = Error;

    /// Reads a preset's name and then any changes: `uecda players=4 exchange=2,1`. An unknown option is refused.
    fn from_str(text: &str) -> Result<Rules, Error> {
        let (name, changes) = text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
        let Some((_, preset)) = PRESETS.iter().find(|preset| preset.0 == name) else {
            let names = PRESETS.map(|preset| preset.0).join(", ");
            return Err(Error::Rules(format!("There is no preset {name:?}. The presets are {names}.")));
        };
        let mut rules = Rules::default();
        for setting in preset.split_whitespace().chain(changes.split_whitespace()) {
            let (name, value) = setting.split_once('=').unwrap_or((setting, ""));
            rules.set(name, value)?;
        }
        if !changes.contains("exchange=") {
            rules.exchange.truncate(rules.players / 2);
        }
        if !changes.contains("decks=") && rules.players >= TWO_DECKS_FROM {
            rules.decks = 2;
        }
        rules.check()?;
        Ok(rules)
    }
}
