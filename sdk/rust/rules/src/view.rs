//! What a seat knows when it decides.

use std::cell::{OnceCell, RefCell, RefMut};
use std::ops::Deref;

use crate::errors::{illegal, plural};
use crate::{BySeat, Card, CardsGiven, Deal, DealStarted, Effect, Error, Event, Hand, Knowledge, Move, Play, Random};
use crate::{Rulebook, Sampler, Seats, Trick, title};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Question {
    Turn,
    Offer,
    Exchange,
}

/// One seat's memory of one leg, kept up from its events alone. It is also a [`Trick`]. Lists go by seat.
#[derive(Clone, Debug)]
pub struct View {
    trick: Trick,
    kind: Question,
    start: DealStarted,
    hand: Hand,
    unplayed: Hand,
    history: Vec<Event>,
    past_deals: Vec<Vec<Event>>,
    deals: usize,
    /// By player.
    scores: BySeat<u32>,
    random: RefCell<Random>,
    sampler: OnceCell<Sampler>,
}

impl Default for View {
    /// Before a classic deal.
    fn default() -> View {
        View::new(Rulebook::parse("classic").expect("it is a preset"), 1, 0)
    }
}

impl Deref for View {
    type Target = Trick;

    fn deref(&self) -> &Trick {
        &self.trick
    }
}

impl View {
    /// Before the first of `deals` deals. Let it [`see`](View::see) every event, and [`ask`](View::ask) it each question.
    pub fn new(book: &'static Rulebook, deals: usize, seed: u64) -> View {
        let (start, hand, history, past_deals, sampler) = Default::default();
        let (trick, random) = (Trick::at_start(book, &start), Random::new(seed).into());
        let (kind, scores) = (Question::Turn, (0..book.rules.players).map(|_| 0).collect());
        View { trick, kind, start, hand, unplayed: book.deck, history, past_deals, deals, scores, random, sampler }
    }

    pub fn see(&mut self, event: Event) {
        let seat = self.seat();
        match event {
            Event::DealStarted(start) => {
                self.past_deals.extend((!self.history.is_empty()).then(|| std::mem::take(&mut self.history)));
                (self.start, self.hand, self.unplayed) = (start, start.hand, self.book.deck);
            }
            Event::CardsGiven(gift) if gift.giver == seat => self.hand -= gift.cards,
            Event::CardsGiven(gift) if gift.receiver == seat => self.hand += gift.cards,
            Event::Played { seat: player, play, .. } => {
                self.unplayed -= play.cards();
                self.hand -= if player == seat { play.cards() } else { Hand::EMPTY };
            }
            Event::DealEnded { points, .. } => {
                for (&player, &points) in self.start.players.iter().zip(points.iter()) {
                    self.scores[usize::from(player)] += u32::from(points);
                }
            }
            _ => {}
        }
        self.trick.follow(&event);
        self.trick.to_move = self.seat();
        self.history.push(event);
        self.sampler.take();
    }

    /// Says which decision the seat faces now.
    pub fn ask(&mut self, kind: Question) {
        self.kind = kind;
    }

    /// A view for a test: that of seat 0 with `hand`, when the last seat has just led `table`, or else on its own lead.
    ///
    /// The other seats share the unseen cards evenly.
    pub fn of(book: &'static Rulebook, hand: &[Card], table: &Move) -> Result<View, Error> {
        let extra = book.ranking.missing(book.deck, &[hand, table.cards()].concat());
        if !extra.is_empty() {
            return Err(Error::Hands(format!(
                "the deck of these rules has too few of {}",
                crate::format_cards(&extra)
            )));
        }
        let (play, others) = (book.read(crate::Pile::default(), table)?, book.rules.players - 1);
        let unseen = book.deck.len() - hand.len() - table.cards().len();
        let shares = (0..others).map(|nth| (unseen + nth) / others);
        let mut counts: BySeat<u8> = [hand.len()].into_iter().chain(shares).map(|count| count as u8).collect();
        counts[others] += play.size;
        let (mut view, players, hand) = (View::new(book, 1, 0), (0..=others as u8).collect(), book.ranking.pack(hand));
        view.see(Event::DealStarted(DealStarted {
            seat: Some(0),
            players,
            dealer: others,
            counts,
            hand,
            ..view.start
        }));
        if !play.is_pass() {
            view.see(Event::Played { seat: others, play, out_of_turn: false });
        }
        Ok(view)
    }

    /// In a position that was set up part-way through a deal, counts cards as played before its history begins.
    pub fn leave_out(&mut self, cards: Hand) {
        self.unplayed -= cards;
        self.sampler.take();
    }

    /// Seat 0's view of a leg that begins at this position.
    pub(crate) fn before(deal: &Deal) -> View {
        let (mut view, hands) = (View::new(deal.book, 1, 0), deal.hands());
        let (players, dealer) = ((0..hands.len() as u8).collect(), (deal.to_move + hands.len() - 1) % hands.len());
        let start = DealStarted { seat: Some(0), players, dealer, counts: deal.counts, hand: hands[0], ..view.start };
        view.see(Event::DealStarted(start));
        (view.trick, view.unplayed) = (**deal, hands.iter().copied().sum());
        view
    }

    /// This view as a seat that now holds `hand` would have it, less what only that seat saw.
    pub(crate) fn retold(&self, seat: usize, hand: Hand) -> View {
        let player = usize::from(self.start.players[seat]);
        let history = retold(&self.history, player, Some(hand));
        let Some(&Event::DealStarted(start)) = history.first() else { unreachable!("a deal has begun") };
        let past_deals = self.past_deals.iter().map(|events| retold(events, player, None)).collect();
        let (random, sampler) = (Random::new(self.random().bits()).into(), OnceCell::new());
        View { start, hand, history, past_deals, random, sampler, ..*self }
    }

    /// Says which seat decides now. If that is another, this one has no moves.
    pub(crate) fn wait_for(&mut self, seat: usize) {
        self.trick.to_move = seat;
    }

    pub(crate) fn events_seen(&self) -> usize {
        self.history.len() + self.past_deals.iter().map(Vec::len).sum::<usize>()
    }

    pub fn kind(&self) -> Question {
        self.kind
    }

    pub fn seat(&self) -> usize {
        self.start.seat.unwrap_or_default()
    }

    /// How this deal began: its number, who sits where, and their places in the last deal.
    pub fn start(&self) -> &DealStarted {
        &self.start
    }

    /// Counts from 0.
    pub fn deal_number(&self) -> usize {
        self.start.number
    }

    /// The other seats that are still due a turn on the play to beat, or on this lead.
    pub fn waiting(&self) -> Seats {
        self.trick.waiting.without(self.seat())
    }

    /// The number of deals in the leg.
    pub fn deals(&self) -> usize {
        self.deals
    }

    /// This deal's events so far, from its `DealStarted`.
    pub fn events(&self) -> &[Event] {
        &self.history
    }

    /// The events of each earlier deal of this leg.
    pub fn past_deals(&self) -> &[Vec<Event>] {
        &self.past_deals
    }

    /// The bot's own random numbers for this leg. Use only these, and a decision can be run again.
    pub fn random(&self) -> RefMut<'_, Random> {
        self.random.borrow_mut()
    }

    /// This seat's cards, packed.
    pub fn own_cards(&self) -> Hand {
        self.hand
    }

    /// The cards that are neither played nor in this hand, and so in the other hands, packed.
    pub fn unseen_cards(&self) -> Hand {
        self.unplayed - self.hand
    }

    /// The choices at this decision, as [`Deal::list_plays`] gives them. An exchange has none.
    pub fn plays(&self) -> Vec<Play> {
        let mut plays = Vec::new();
        self.own_cards_only().iter().for_each(|deal| deal.list_plays(&mut plays));
        plays
    }

    /// Every play that this hand could lead, whatever is on the table, for planning how to be rid of it.
    pub fn leads(&self) -> Vec<Play> {
        let mut plays = Vec::new();
        self.book.plays(crate::Pile::empty(self.reversed()), self.hand, &mut plays);
        plays
    }

    /// Each seat's title from the last deal; empty in the first.
    pub fn titles(&self) -> Vec<&'static str> {
        self.start.places.iter().map(|&place| title(place.into(), self.book.rules.players)).collect()
    }

    /// The points that each seat's player has from the finished deals of this leg.
    pub fn scores(&self) -> Vec<u32> {
        self.start.players.iter().map(|&player| self.scores[usize::from(player)]).collect()
    }

    /// Each half of this deal's exchanges so far.
    pub fn gifts(&self) -> impl Iterator<Item = CardsGiven> {
        self.history.iter().filter_map(|event| if let Event::CardsGiven(gift) = event { Some(*gift) } else { None })
    }

    /// The cards that this seat was given in this deal's exchange.
    pub fn received(&self) -> Vec<Card> {
        let gift = self.gifts().find(|gift| gift.receiver == self.seat());
        self.book.ranking.unpack(gift.map_or(Hand::EMPTY, |gift| gift.cards))
    }

    /// The cards that this seat gave away in this deal's exchange.
    pub fn given(&self) -> Vec<Card> {
        let gift = self.gifts().find(|gift| gift.giver == self.seat());
        self.book.ranking.unpack(gift.map_or(Hand::EMPTY, |gift| gift.cards))
    }

    /// A card's rank in the order now in force, from 0 for the lowest. Suits do not count.
    pub fn strength(&self, card: Card) -> u8 {
        let ranking = &self.book.ranking;
        ranking.strength(ranking.rank_of(ranking.unit(card)), self.reversed())
    }

    pub fn is_wild(&self, card: Card) -> bool {
        !self.book.wilds_in(self.book.ranking.pack(&[card])).is_empty()
    }

    /// Whether the referee would accept a move, which need not be one of those listed.
    pub fn is_legal(&self, written: &Move) -> bool {
        self.judge(written).is_ok()
    }

    /// The play that a move would be, or why it is not allowed.
    pub fn judge(&self, written: &Move) -> Result<Play, Error> {
        self.own_cards_only()?.judge(written)
    }

    /// What a play would do. It is an error, with the reason, for an illegal one or a pass.
    pub fn effect(&self, written: &Move) -> Result<Effect, Error> {
        self.own_cards_only()?.effect(written)
    }

    /// What this seat knows for certain of the other hands, and the means to draw hands that agree with it.
    pub fn sampler(&self) -> &Sampler {
        self.sampler.get_or_init(|| Sampler::new(Knowledge::new(self), self))
    }

    /// Every seat's cards, the hidden ones drawn so that they agree with all that this seat knows.
    pub fn sample_hands(&self) -> BySeat<Hand> {
        self.sampler().draw(&mut self.random()).expect("no hidden hands agree with this view")
    }

    /// This position as a deal to play on from, with the hidden hands drawn as by `sample_hands`.
    ///
    /// Panics in an exchange, where there is no deal yet.
    pub fn sample(&self) -> Deal {
        self.resume(self.sample_hands()).expect("use sample_hands in an exchange")
    }

    /// This position as a deal, with hands of your choice for some seats. The others are guessed as by `sample`.
    pub fn with_hands(&self, hands: &[(usize, &[Card])]) -> Result<Deal, Error> {
        let (mut knowledge, ranking) = (Knowledge::new(self), &self.book.ranking);
        let mut spare = self.unseen_cards();
        for &(seat, cards) in hands {
            let count = self.counts.get(seat).map_or(0, |&count| count.into());
            let source = if seat == self.seat() { self.hand } else { spare };
            let extra = crate::format_cards(&ranking.missing(source, cards));
            let fault = if cards.len() != count || seat >= self.counts.len() {
                format!("seat {seat} holds {count} card{}, not {}", plural(count), cards.len())
            } else if !extra.is_empty() {
                format!("seat {seat} cannot hold these cards, which are played, elsewhere or not in the deck: {extra}")
            } else if seat == self.seat() {
                continue;
            } else if !knowledge.allows_hand(seat, ranking.pack(cards)) {
                format!("seat {seat} cannot hold just those cards, after the exchange and the leads so far")
            } else {
                knowledge.held[seat] = ranking.pack(cards);
                spare -= knowledge.held[seat];
                continue;
            };
            return Err(Error::Hands(fault));
        }
        let drawn = Sampler::new(knowledge, self).draw(&mut self.random());
        self.resume(drawn.ok_or_else(|| Error::Hands("no hidden hands agree with this view".into()))?)
    }

    fn resume(&self, hands: BySeat<Hand>) -> Result<Deal, Error> {
        if self.kind == Question::Exchange {
            return illegal("cards must be given back first");
        }
        Ok(Deal::resume(self.trick, hands, self.kind == Question::Offer))
    }

    fn own_cards_only(&self) -> Result<Deal, Error> {
        if self.to_move != self.seat() || matches!(self.history.last(), Some(Event::DealEnded { .. })) {
            return illegal(format!("it is not the turn of seat {}", self.seat()));
        }
        self.resume((0..self.book.rules.players).map(|_| self.hand).collect())
    }
}

/// One seat's history of a deal as another player would know it. `held` is its hand at the end, if that is known.
fn retold(history: &[Event], player: usize, held: Option<Hand>) -> Vec<Event> {
    let mut events = history.to_vec();
    let [Event::DealStarted(start), rest @ ..] = &mut events[..] else { return events };
    let seat = start.players.seat_of(player);
    if start.seat != Some(seat) {
        let mut hand = held.unwrap_or_default();
        for event in rest.iter_mut().rev() {
            match event {
                Event::Played { seat: by, play, .. } if *by == seat => hand += play.cards(),
                Event::CardsGiven(gift) if gift.giver == seat => hand += gift.cards,
                Event::CardsGiven(gift) if gift.receiver == seat => hand = hand.without(gift.cards),
                Event::CardsGiven(gift) => gift.cards = Hand::EMPTY,
                _ => {}
            }
        }
        (start.seat, start.hand) = (Some(seat), held.map_or(Hand::EMPTY, |_| hand));
    }
    events
}
