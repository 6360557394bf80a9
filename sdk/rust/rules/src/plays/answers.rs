//! What may be played on what. Each house rule about that is one small function here.

use crate::errors::plural;
use crate::rules::{BombCount, EqualRank, Plays};
use crate::{Kind, Play, Rulebook, Unit, ones};

pub(crate) const QUICK_CLEAR_COUNT: u8 = 4;

/// All that the rules need to know of the cards on the table. Its `size` is 0 on a lead.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Pile {
    pub kind: Kind,
    pub key: u8,
    pub rank: u8,
    pub size: u8,
    pub reversed: bool,
    pub suits: u8,
    pub locked: bool,
    /// Under `quick_clear`, the natural cards of the top play's rank, counted down the pile.
    pub run: u8,
    /// Under `lead_card_played`, the card that the deal's first play must hold.
    pub lead_card: Option<Unit>,
}

impl Pile {
    #[inline]
    pub fn empty(reversed: bool) -> Pile {
        Pile { reversed, ..Pile::default() }
    }

    #[inline]
    pub(crate) fn quick_clear_size(self, rank: u8) -> u8 {
        if self.run > 0 && rank == self.rank { QUICK_CLEAR_COUNT - self.run } else { 0 }
    }
}

/// Which sets of one rank may be played. The default admits none.
#[derive(Clone, Copy, Default)]
pub(crate) struct Opening {
    /// A bit for each size.
    sizes: u32,
    suits: u8,
    /// The number of natural cards that makes a quick clear, or 0.
    quick_clear: u8,
    /// Where suits break ties within the rank, the lowest key that will do.
    least_key: u8,
    /// The bit of `3S`, if that may be played alone.
    spade_three: u64,
}

impl Opening {
    #[inline(always)]
    pub(crate) fn of_sizes(sizes: u32) -> Opening {
        Opening { sizes, ..Opening::default() }
    }

    #[inline(always)]
    pub(crate) fn possible_sizes(self) -> u64 {
        u64::from(self.sizes | 1 << self.quick_clear | u32::from(self.spade_three != 0) << 1) & !1
    }

    #[inline(always)]
    pub(crate) fn admits(self, play: Play) -> bool {
        let has_the_suits = self.suits == 0 || self.suits == play.suits;
        (self.sizes >> play.size & 1 == 1 && has_the_suits && play.key >= self.least_key)
            || (play.size == self.quick_clear && play.wilds == 0)
            || (play.size == 1 && play.low & self.spade_three != 0)
    }
}

/// Each of the first five gives the sizes, as bits, at which a set of `rank` answers the set on the pile.
impl Rulebook {
    #[inline(always)]
    fn higher_rank(&self, pile: Pile, rank: u8) -> u32 {
        let higher = self.ranking.strength(rank, pile.reversed) > self.ranking.strength(pile.rank, pile.reversed);
        u32::from(higher) << pile.size
    }

    #[inline(always)]
    fn equal_rank(&self, pile: Pile, rank: u8) -> u32 {
        u32::from(self.rules.equal_rank != EqualRank::No && rank == pile.rank) << pile.size
    }

    #[inline(always)]
    fn higher_suit(&self, pile: Pile, rank: u8) -> u32 {
        u32::from(self.rules.plays == Plays::BigTwo && rank == pile.rank) << pile.size
    }

    #[inline(always)]
    fn smaller_bomb(&self, pile: Pile, rank: u8) -> u32 {
        let tier = |rank| self.ranking.tier(rank, pile.reversed);
        let fewest = match self.rules.bomb_count {
            BombCount::Same => return 0,
            _ if tier(rank) <= tier(pile.rank) => return 0,
            BombCount::OneFewer => pile.size.saturating_sub(tier(rank) - tier(pile.rank)).max(1),
            BombCount::Single => 1,
        };
        (1 << pile.size) - (1 << fewest)
    }

    #[inline(always)]
    fn pair_tops_bomb(&self, pile: Pile, rank: u8) -> u32 {
        let is_one_of_top_rank = || pile.size == 1 && rank == pile.rank && self.ranking.tier(rank, pile.reversed) == 1;
        u32::from(self.rules.pair_tops_bomb && is_one_of_top_rank()) << 2
    }

    #[inline(always)]
    pub(crate) fn spade_three_is_due(&self, pile: Pile) -> bool {
        self.rules.spade_three && pile.size == 1 && pile.rank == self.ranking.joker
    }

    /// On a pile that is a set.
    #[inline(always)]
    pub(crate) fn opening_in_turn(&self, pile: Pile, rank: u8) -> Opening {
        let by_rank = self.higher_rank(pile, rank) | self.equal_rank(pile, rank) | self.higher_suit(pile, rank);
        Opening {
            sizes: by_rank | self.smaller_bomb(pile, rank) | self.pair_tops_bomb(pile, rank),
            suits: if pile.locked && rank != self.ranking.joker { pile.suits } else { 0 },
            quick_clear: pile.quick_clear_size(rank),
            least_key: if self.rules.plays == Plays::BigTwo { pile.key + 1 } else { 0 },
            spade_three: if self.spade_three_is_due(pile) { self.spade_three } else { 0 },
        }
    }

    pub(crate) fn opening_out_of_turn(&self, pile: Pile, rank: u8) -> Opening {
        let tier = |rank| self.ranking.tier(rank, pile.reversed);
        if pile.size == 0 || pile.kind != Kind::Set {
            Opening::default()
        } else if self.rules.bomb_out_of_turn && tier(rank) == 1 && tier(pile.rank) == 0 {
            self.opening_in_turn(pile, rank)
        } else {
            Opening { quick_clear: pile.quick_clear_size(rank), ..Opening::default() }
        }
    }

    /// Why a play of any family may not go on the pile, or `None` if it may.
    pub(crate) fn objection(&self, pile: Pile, play: Play, out_of_turn: bool) -> Option<String> {
        if out_of_turn {
            let allowed = play.kind == Kind::Set && self.opening_out_of_turn(pile, play.rank).admits(play);
            return (!allowed).then(|| "it is not a play that may be made out of turn".into());
        }
        match pile.lead_card {
            Some(card) if play.cards().count(card) == 0 => {
                Some(format!("the first play must hold {}", self.ranking.card(card)))
            }
            _ if pile.size == 0 => None,
            _ if self.rules.plays == Plays::BigTwo => big_two_objection(pile, play),
            _ if play.kind == Kind::Sequence => self.sequence_objection(pile, play),
            _ => self.set_objection(pile, play),
        }
    }

    fn sequence_objection(&self, pile: Pile, play: Play) -> Option<String> {
        if sequence_fits(pile, play) {
            None
        } else if pile.kind == Kind::Set {
            Some("a sequence cannot answer a set".into())
        } else if play.size != pile.size {
            Some(format!("the answer must be a sequence of {} cards", pile.size))
        } else if !is_wholly_higher(pile, play) {
            Some(format!("every card must be higher than every card of the last sequence{}", order_in_force(pile)))
        } else {
            Some(self.lock(pile))
        }
    }

    fn set_objection(&self, pile: Pile, play: Play) -> Option<String> {
        let opening = self.opening_in_turn(pile, play.rank);
        if pile.kind != Kind::Set {
            Some("only a sequence beats a sequence".into())
        } else if opening.admits(play) {
            None
        } else if opening.sizes == 0 {
            Some(format!("its rank is not higher{}", order_in_force(pile)))
        } else if opening.sizes >> play.size & 1 == 0 {
            let sizes = ones(opening.sizes.into()).map(|size| size.to_string()).collect::<Vec<_>>().join(" or ");
            Some(format!("an answer of that rank must have {sizes} card{}", if sizes == "1" { "" } else { "s" }))
        } else {
            Some(self.lock(pile))
        }
    }

    fn lock(&self, pile: Pile) -> String {
        let suits: Vec<String> = self.ranking.suits_in(pile.suits).map(|suit| suit.letter().into()).collect();
        format!("the trick is locked to {}", suits.join(" "))
    }
}

#[inline]
pub(crate) fn sequence_fits(pile: Pile, play: Play) -> bool {
    let has_the_suit = !pile.locked || play.suits == pile.suits;
    pile.size == 0 || ((pile.kind, pile.size) == (play.kind, play.size) && is_wholly_higher(pile, play) && has_the_suit)
}

#[inline]
fn is_wholly_higher(pile: Pile, play: Play) -> bool {
    if pile.reversed { play.rank + play.size <= pile.rank } else { pile.rank + play.size <= play.rank }
}

fn big_two_objection(pile: Pile, play: Play) -> Option<String> {
    if play.size != pile.size {
        Some(format!("the answer must have {} card{}", pile.size, plural(pile.size.into())))
    } else if (play.kind, play.key) > (pile.kind, pile.key) {
        None
    } else if play.kind == Kind::Set {
        Some(format!("its {} is not higher", if play.rank == pile.rank { "suit" } else { "rank" }))
    } else if play.kind == pile.kind {
        Some(format!("it is not higher than the {} on the table", pile.kind))
    } else {
        Some(format!("a {} does not beat a {}", play.kind, pile.kind))
    }
}

fn order_in_force(pile: Pile) -> &'static str {
    if pile.reversed { " in the reversed order" } else { "" }
}
