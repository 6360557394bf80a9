//! Draws the hidden hands so that they agree with a seat's [`Knowledge`].

use crate::sampling::knowledge::Split;
use crate::{BySeat, Hand, Knowledge, Random, Unit, View};

const ATTEMPTS: usize = 2000;
const SWAPS: usize = 40;

/// Where at most one hand is restricted and no other seats made a forced exchange, every deal that fits is equally likely.
#[derive(Clone, Debug)]
pub struct Sampler {
    pub knowledge: Knowledge,
    /// The unseen cards whose holder is not known; `None` if the knowledge cannot be true.
    pool: Option<Vec<Unit>>,
    /// Each seat and how many of those it has, the most restricted first.
    needs: Vec<(usize, usize)>,
}

impl Sampler {
    pub fn new(knowledge: Knowledge, view: &View) -> Sampler {
        let take = |rest: Hand, &held| rest.contains(held).then(|| rest - held);
        let pool = knowledge.held.iter().try_fold(view.unseen_cards() + view.own_cards(), take);
        let need = |(seat, &count): (usize, &u8)| (seat, usize::from(count).saturating_sub(knowledge.held[seat].len()));
        let mut needs: Vec<_> = view.counts().iter().enumerate().map(need).collect();
        let choice = |seat| pool.unwrap_or_default().units().filter(|&unit| knowledge.is_possible(seat, unit)).count();
        needs.sort_by_cached_key(|&(seat, _)| choice(seat));
        Sampler { pool: pool.map(|cards| cards.units().collect()), needs, knowledge }
    }

    /// A hand for each seat, or `None` if none were found that agree.
    pub fn draw(&self, random: &mut Random) -> Option<BySeat<Hand>> {
        let mut pool = self.pool.clone()?;
        (0..ATTEMPTS).find_map(|_| {
            let mut hands = self.share_out(&mut pool, random)?;
            self.repair(&mut hands, random).then_some(hands)
        })
    }

    fn share_out(&self, mut pool: &mut [Unit], random: &mut Random) -> Option<BySeat<Hand>> {
        let mut hands = self.knowledge.held;
        for &(seat, need) in &self.needs {
            // The cards that are taken gather at the front, and those that the seat cannot hold at the back.
            let (mut taken, mut end) = (0, pool.len());
            while taken < need {
                if taken == end {
                    return None;
                }
                let drawn = taken + random.below(end - taken);
                if self.knowledge.is_possible(seat, pool[drawn]) {
                    hands[seat] += Hand::of(pool[drawn]);
                    pool.swap(drawn, taken);
                    taken += 1;
                } else {
                    end -= 1;
                    pool.swap(drawn, end);
                }
            }
            pool = &mut pool[need..];
        }
        Some(hands)
    }

    /// Swaps cards until every split holds.
    fn repair(&self, hands: &mut [Hand], random: &mut Random) -> bool {
        let splits = &self.knowledge.splits;
        (0..SWAPS).any(|_| !splits.iter().any(|&split| [1, -1].iter().any(|&way| self.mend(hands, split, way, random))))
    }

    /// If the best cards (`way` 1) or the worst (-1) are not where they must be, tries a swap and returns true.
    fn mend(&self, hands: &mut [Hand], split: Split, way: i32, random: &mut Random) -> bool {
        let known = &self.knowledge;
        let (owner, rival) = if way > 0 { (split.high, split.low) } else { (split.low, split.high) };
        let height = |unit: Unit| way * i32::from(unit);
        let mut owned: Vec<i32> = (hands[owner] + known.played[owner]).units().map(height).collect();
        owned.sort_unstable();
        let peak = (hands[rival] + known.played[rival]).units().map(height).max().unwrap_or(i32::MIN);
        if peak <= owned[owned.len() - split.size] {
            return false;
        }
        let drawn = |seat: usize| (hands[seat] - known.held[seat]).units();
        let rival_gives = drawn(rival).any(|unit| height(unit) == peak);
        let seat = if rival_gives { rival } else { owner };
        let is_misplaced = |unit: Unit| (height(unit) >= peak) == rival_gives;
        let leaving: Vec<Unit> = drawn(seat).filter(|&unit| is_misplaced(unit)).collect();
        let Some(&card) = leaving.get(random.below(leaving.len())) else { return true };
        let others = (0..hands.len()).filter(|&other| other != seat && known.is_possible(other, card));
        let mut offers: Vec<_> = others.flat_map(|other| drawn(other).map(move |unit| (other, unit))).collect();
        offers.retain(|&(_, unit)| known.is_possible(seat, unit) && !is_misplaced(unit));
        if let Some(&(other, unit)) = offers.get(random.below(offers.len())) {
            hands[seat] = hands[seat] - Hand::of(card) + Hand::of(unit);
            hands[other] = hands[other] - Hand::of(unit) + Hand::of(card);
        }
        true
    }
}
