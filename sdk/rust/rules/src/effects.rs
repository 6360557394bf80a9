//! What a legal play does. Each house rule about that is one small function here.

use crate::plays::answers::QUICK_CLEAR_COUNT;
use crate::rules::{EqualRank, FinishOnBomb, Revolution};
use crate::{Kind, Pile, Play, Rulebook};

const REVOLUTION_SET: u8 = 4;
const REVOLUTION_SEQUENCE: u8 = 5;

/// What a play does, in the position that it was asked about. The [`Play`] itself has its kind and its wild cards.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effect {
    /// That of its strongest card, or of the card that a wild one stands for, in the order in force.
    pub strength: u8,
    pub is_bomb: bool,
    /// Whether it clears the trick at once.
    pub clears: bool,
    /// Whether it starts or ends a revolution.
    pub reverses: bool,
    pub skips: bool,
    /// Whether going out on it would cost the seat its place, under `finish_on_bomb = "scum"`.
    pub demotes: bool,
}

impl Rulebook {
    #[inline(always)]
    pub fn strength_of(&self, play: Play, reversed: bool) -> u8 {
        self.ranking.strength(if reversed { play.rank } else { play.ranks().end - 1 }, reversed)
    }

    #[inline(always)]
    pub(crate) fn is_bomb(&self, pile: Pile, play: Play) -> bool {
        play.kind == Kind::Set && self.ranking.strength(play.rank, pile.reversed) >= self.ranking.top
    }

    #[inline(always)]
    fn clears(&self, pile: Pile, play: Play) -> bool {
        (self.rules.bomb_clears && self.is_bomb(pile, play))
            || (self.rules.eight_cut && play.ranks().contains(&self.eight))
            || (self.spade_three_is_due(pile) && play.size == 1 && play.low == self.spade_three)
            || (self.rules.quick_clear && play.wilds == 0 && play.size == pile.quick_clear_size(play.rank))
    }

    #[inline(always)]
    fn reverses(&self, pile: Pile, play: Play) -> bool {
        match (self.rules.revolution, play.kind) {
            (Revolution::No, _) => false,
            (Revolution::Any, Kind::Sequence) => play.size >= REVOLUTION_SEQUENCE,
            (Revolution::Any, _) => play.size >= REVOLUTION_SET,
            (Revolution::Lead, Kind::Set) => play.size >= REVOLUTION_SET && (pile.reversed || pile.size == 0),
            (Revolution::Lead, _) => false,
        }
    }

    #[inline(always)]
    fn skips(&self, pile: Pile, play: Play) -> bool {
        self.rules.equal_rank == EqualRank::Skips && (play.rank, play.size) == (pile.rank, pile.size)
    }

    #[inline(always)]
    pub fn effect_of(&self, pile: Pile, play: Play) -> Effect {
        let (strength, clears) = (self.strength_of(play, pile.reversed), self.clears(pile, play));
        let is_forbidden_finish = || clears || play.wilds > 0 || strength >= self.ranking.top;
        Effect {
            strength,
            is_bomb: self.is_bomb(pile, play),
            clears,
            reverses: self.reverses(pile, play),
            skips: self.skips(pile, play) && !clears,
            demotes: self.rules.finish_on_bomb == FinishOnBomb::Scum && is_forbidden_finish(),
        }
    }

    #[inline(always)]
    pub fn pile_after(&self, pile: Pile, play: Play, effect: Effect) -> Pile {
        let reversed = pile.reversed != effect.reverses;
        if effect.clears {
            return Pile::empty(reversed);
        }
        let mut run = 0;
        if self.rules.quick_clear && play.kind == Kind::Set && play.wilds == 0 && play.rank != self.ranking.joker {
            run = QUICK_CLEAR_COUNT.min(play.size + if play.rank == pile.rank { pile.run } else { 0 });
        }
        let locked = pile.locked | (play.suits != 0) & (play.suits == pile.suits);
        let suits = if locked { pile.suits } else { play.suits };
        let Play { kind, key, rank, size, .. } = play;
        Pile { reversed, kind, key, rank, size, suits, locked, run, lead_card: None }
    }
}
