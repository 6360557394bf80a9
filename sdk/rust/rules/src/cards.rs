//! Cards and their notation: `3S`, `TH`, `JK`.

use std::fmt;
use std::str::FromStr;

/// Text that is not a card or a move.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NotationError(pub(crate) String);

impl fmt::Display for NotationError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?} is not a card: write one like 3S, TH or JK", self.0)
    }
}

impl std::error::Error for NotationError {}

/// A card's face. These compare in the classic order, which house rules and revolutions can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Rank {
    Three,
    Four,
    Five,
    Six,
    Seven,
    Eight,
    Nine,
    Ten,
    Jack,
    Queen,
    King,
    Ace,
    Two,
    Joker,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Suit {
    Clubs,
    Diamonds,
    Hearts,
    Spades,
}

const RANKS: [Rank; 13] = {
    use Rank::*;
    [Three, Four, Five, Six, Seven, Eight, Nine, Ten, Jack, Queen, King, Ace, Two]
};
pub(crate) const SUITS: [Suit; 4] = [Suit::Clubs, Suit::Diamonds, Suit::Hearts, Suit::Spades];
const RANK_LETTERS: &str = "3456789TJQKA2";
const SUIT_LETTERS: &str = "CDHS";

impl Rank {
    pub(crate) fn letter(self) -> char {
        RANK_LETTERS.as_bytes().get(self as usize).map_or('*', |&letter| letter.into())
    }
}

impl Suit {
    pub fn letter(self) -> char {
        SUIT_LETTERS.as_bytes()[self as usize].into()
    }
}

/// One card. Copies from different decks are equal.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Card {
    pub rank: Rank,
    /// `None` for a joker.
    pub suit: Option<Suit>,
}

impl Card {
    pub const JOKER: Card = Card { rank: Rank::Joker, suit: None };
    pub const SPADE_THREE: Card = Card { rank: Rank::Three, suit: Some(Suit::Spades) };

    /// From 0 for `3C` to 52 for the joker, in the classic order.
    pub fn index(self) -> usize {
        4 * self.rank as usize + self.suit.map_or(0, |suit| suit as usize)
    }

    /// One deck without jokers, lowest first.
    pub fn deck() -> impl Iterator<Item = Card> {
        RANKS.into_iter().flat_map(|rank| SUITS.map(|suit| Card { rank, suit: Some(suit) }))
    }
}

impl FromStr for Card {
    type Err = NotationError;

    fn from_str(text: &str) -> Result<Self, NotationError> {
        let find = |letters: &str, letter: &u8| letters.bytes().position(|known| known == *letter);
        match text.to_ascii_uppercase().replace("10", "T").as_bytes() {
            b"JK" => Some(Card::JOKER),
            [rank, suit] => find(RANK_LETTERS, rank)
                .zip(find(SUIT_LETTERS, suit))
                .map(|(rank, suit)| Card { rank: RANKS[rank], suit: Some(SUITS[suit]) }),
            _ => None,
        }
        .ok_or_else(|| NotationError(text.to_owned()))
    }
}

impl fmt::Display for Card {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.suit {
            Some(suit) => write!(f, "{}{}", self.rank.letter(), suit.letter()),
            None => f.write_str("JK"),
        }
    }
}

impl fmt::Debug for Card {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Read cards with spaces or commas between them: `"3S 3H TD"`.
pub fn parse_cards(text: &str) -> Result<Vec<Card>, NotationError> {
    words(text).map(str::parse).collect()
}

/// Write cards in the order given, with a space between them.
pub fn format_cards(cards: &[Card]) -> String {
    cards.iter().map(Card::to_string).collect::<Vec<_>>().join(" ")
}

pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| letter.is_whitespace() || letter == ',').filter(|word| !word.is_empty())
}
