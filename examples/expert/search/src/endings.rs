//! With two seats left, each knows the other's cards, so the best play can be worked out and need not be guessed.

use std::collections::HashMap;

use arena_rules::{Deal, Hand, Play};

/// Remembering a lead costs more than working it out again, unless this many cards are left.
const WORTH_REMEMBERING: u8 = 8;

#[derive(Default)]
pub struct Duel {
    positions_left: usize,
    /// The winner from each lead: by the leader, the order, the leader's hand and the other.
    leads: HashMap<(usize, bool, Hand, Hand), usize>,
    /// Lists to use again.
    spare: Vec<Vec<Play>>,
}

impl Duel {
    /// The seat that takes the better place with best play, or `None` if that takes more than so many positions.
    pub fn solve(&mut self, deal: &Deal, most_positions: usize) -> Option<usize> {
        self.positions_left = most_positions;
        self.winner(deal)
    }

    /// The same, after a play by the seat to move.
    pub fn solve_after(&mut self, deal: &Deal, play: Play, most_positions: usize) -> Option<usize> {
        self.positions_left = most_positions;
        self.winner_after(deal, play)
    }

    fn winner_after(&mut self, before: &Deal, play: Play) -> Option<usize> {
        self.positions_left = self.positions_left.checked_sub(1)?;
        let mut deal = *before;
        deal.make(play);
        if deal.is_over() {
            return before.holders().iter().min_by_key(|&seat| deal.places()[seat]);
        }
        if deal.table_play().is_some() || deal.counts().iter().sum::<u8>() < WORTH_REMEMBERING {
            return self.winner(&deal);
        }
        let leader = deal.to_move();
        let key = (leader, deal.reversed(), deal.hands()[leader], deal.unseen(leader));
        if let Some(&winner) = self.leads.get(&key) {
            return Some(winner);
        }
        let winner = self.winner(&deal)?;
        self.leads.insert(key, winner);
        Some(winner)
    }

    fn winner(&mut self, deal: &Deal) -> Option<usize> {
        let (mover, mut plays) = (deal.to_move(), self.spare.pop().unwrap_or_default());
        deal.list_plays(&mut plays);
        // Large plays end a deal soonest.
        plays.sort_by_key(|play| std::cmp::Reverse(play.size));
        let defeat = Some(deal.holders().next_after(mover));
        let winner = plays.iter().map(|&play| self.winner_after(deal, play)).find(|&winner| winner != defeat);
        self.spare.push(plays);
        winner.unwrap_or(defeat)
    }
}
