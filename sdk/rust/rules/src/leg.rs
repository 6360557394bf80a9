//! A run of deals from one seating: dealing, exchanges, reseating, and what each player is told.

use crate::errors::{illegal, plural};
use crate::rules::{Dealer, ExchangeReturn, Lead};
use crate::{BySeat, Card, CardsGiven, Deal, DealStarted, Error, Event, Hand, Move, Play, Question, Rulebook, View};

/// The question that a leg is waiting on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decision {
    pub kind: Question,
    pub seat: usize,
    /// The seat that this player had in the first deal.
    pub player: usize,
    /// How many cards to give back in an exchange.
    pub give: usize,
}

/// One deal for each shuffle. Answer [`decision`](Leg::decision) until it is `None`.
///
/// An illegal answer is an error, and changes nothing. Forced turns are decisions too; an exchange with no choice is not.
#[derive(Clone, Debug)]
pub struct Leg {
    book: &'static Rulebook,
    shuffles: Vec<Vec<Card>>,
    events: Vec<Event>,
    points: BySeat<u32>,
    /// For each deal that has begun, the hands before the exchange.
    dealt: Vec<BySeat<Hand>>,
    start: DealStarted,
    hands: BySeat<Hand>,
    /// The upper seat, the lower seat and the number of cards, with the next trade last.
    trades: Vec<(usize, usize, usize)>,
    deal: Option<Deal>,
}

impl Leg {
    pub fn new(book: &'static Rulebook, shuffles: Vec<Vec<Card>>) -> Result<Leg, Error> {
        let is_deck =
            |cards: &Vec<Card>| cards.len() == book.deck.len() && book.ranking.missing(book.deck, cards).is_empty();
        if let Some(number) = shuffles.iter().position(|cards| !is_deck(cards)) {
            return Err(Error::Hands(format!("the cards of deal {number} are not the deck of these rules")));
        }
        let mut leg = Leg::before_dealing(book, shuffles);
        leg.deal_next((0..book.rules.players as u8).collect(), BySeat::default());
        Ok(leg)
    }

    /// A leg of one deal, from hands as they were dealt, which are not checked, and each seat's place in the deal before.
    pub fn from_hands(book: &'static Rulebook, dealt: BySeat<Hand>, places: BySeat<u8>) -> Leg {
        let mut leg = Leg::before_dealing(book, Vec::new());
        leg.start_deal(dealt, (0..book.rules.players as u8).collect(), places);
        leg
    }

    fn before_dealing(book: &'static Rulebook, shuffles: Vec<Vec<Card>>) -> Leg {
        let points = (0..book.rules.players).map(|_| 0).collect();
        let (events, dealt, start, hands, trades) = Default::default();
        Leg { book, shuffles, events, points, dealt, start, hands, trades, deal: None }
    }

    pub fn book(&self) -> &'static Rulebook {
        self.book
    }

    #[inline]
    pub fn decision(&self) -> Option<Decision> {
        let (kind, seat, give) = match &self.deal {
            Some(deal) => (if deal.is_offer() { Question::Offer } else { Question::Turn }, deal.to_move(), 0),
            None => self.trades.last().map(|&(upper, _, count)| (Question::Exchange, upper, count))?,
        };
        Some(Decision { kind, seat, player: self.start.players[seat].into(), give })
    }

    pub fn is_over(&self) -> bool {
        self.decision().is_none()
    }

    /// The deal in play; `None` during an exchange, and at the end.
    #[inline]
    pub fn deal(&self) -> Option<&Deal> {
        self.deal.as_ref()
    }

    /// How the current deal began, as a spectator is told.
    #[inline]
    pub fn start(&self) -> &DealStarted {
        &self.start
    }

    /// What each seat holds now.
    #[inline]
    pub fn hands(&self) -> &BySeat<Hand> {
        self.deal.as_ref().map_or(&self.hands, Deal::hands)
    }

    /// By player.
    pub fn points(&self) -> &[u32] {
        &self.points
    }

    /// All that has happened, with the cards of every exchange.
    #[inline]
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// A new view for a player. Keep it up with [`Leg::tell`].
    pub fn view(&self, player: usize, seed: u64) -> View {
        let mut view = View::new(self.book, self.shuffles.len().max(1), seed);
        self.tell(player, &mut view);
        view
    }

    /// Brings a player's view up to now, with only what that player could see.
    pub fn tell(&self, player: usize, view: &mut View) {
        for mut event in self.events[view.events_seen()..].iter().copied() {
            match &mut event {
                Event::DealStarted(start) => {
                    let seat = start.players.seat_of(player);
                    (start.seat, start.hand) = (Some(seat), self.dealt[start.number][seat]);
                }
                Event::CardsGiven(gift) if ![gift.giver, gift.receiver].contains(&view.seat()) => {
                    gift.cards = Hand::EMPTY
                }
                _ => {}
            }
            view.see(event);
        }
        view.ask(self.decision().filter(|asked| asked.player == player).map_or(Question::Turn, |asked| asked.kind));
    }

    /// Answers a turn, or takes an offer.
    pub fn play(&mut self, written: &Move) -> Result<(), Error> {
        self.make(self.deal_in_play()?.judge(written)?);
        Ok(())
    }

    /// Turns down an offer.
    pub fn decline(&mut self) -> Result<(), Error> {
        self.deal_in_play()?.clone().decline()?;
        self.make(Play::PASS);
        Ok(())
    }

    /// As [`Deal::make`]. Panics if no deal is in play.
    #[inline]
    pub fn make(&mut self, play: Play) {
        let deal = self.deal.as_mut().expect("no deal is in play");
        deal.make_and_tell(play, &mut self.events);
        if deal.is_over() {
            let deal = *deal;
            self.end_deal(&deal);
        }
    }

    /// Answers an exchange.
    pub fn give(&mut self, cards: Hand) -> Result<(), Error> {
        let Some(&(upper, lower, count)) = self.trades.last() else {
            return illegal("no cards are to be given now");
        };
        if cards.len() != count {
            return illegal(format!("the exchange needs {count} card{} back, not {}", plural(count), cards.len()));
        }
        if !self.hands[upper].contains(cards) {
            let missing = self.book.ranking.unpack(cards.without(self.hands[upper]));
            return illegal(format!("seat {upper} does not hold {}", crate::format_cards(&missing)));
        }
        self.hand_over(upper, lower, cards);
        self.trades.pop();
        self.exchange();
        Ok(())
    }

    fn deal_in_play(&self) -> Result<&Deal, Error> {
        let why = if self.trades.is_empty() { "the leg is over" } else { "cards must be given back first" };
        self.deal.as_ref().map_or_else(|| illegal(why), Ok)
    }

    fn dealer(&self, places: &BySeat<u8>) -> usize {
        let last = self.book.rules.players - 1;
        match self.book.rules.dealer {
            _ if places.is_empty() => last,
            Dealer::President => places.seat_of(0),
            Dealer::Scum => places.seat_of(last),
        }
    }

    fn deal_next(&mut self, players: BySeat<u8>, places: BySeat<u8>) {
        let Some(shuffle) = self.shuffles.get(self.dealt.len()) else { return };
        // The even share goes by player, so that a mirrored leg deals the same hands whoever has won.
        let (seats, ranking) = (players.len(), &self.book.ranking);
        let share = shuffle.len() / seats;
        let share_of = |&player: &u8| ranking.pack(&shuffle[usize::from(player) * share..][..share]);
        let mut hands: BySeat<Hand> = players.iter().map(share_of).collect();
        for (seat, &spare) in (self.dealer(&places) + 1..).zip(&shuffle[seats * share..]) {
            hands[seat % seats] += Hand::of(ranking.unit(spare));
        }
        self.start_deal(hands, players, places);
    }

    fn start_deal(&mut self, hands: BySeat<Hand>, players: BySeat<u8>, places: BySeat<u8>) {
        let (number, dealer) = (self.dealt.len(), self.dealer(&places));
        let counts = hands.iter().map(|hand| hand.len() as u8).collect();
        self.start = DealStarted { number, seat: None, players, dealer, counts, places, hand: Hand::EMPTY };
        self.hands = hands;
        self.dealt.push(hands);
        self.events.push(Event::DealStarted(self.start));
        let pairs = self.book.rules.exchange.iter().enumerate().filter(|&(_, &count)| count > 0 && !places.is_empty());
        let trade = |(top, &count)| (places.seat_of(top), places.seat_of(places.len() - 1 - top), count);
        self.trades.extend(pairs.rev().map(trade));
        self.exchange();
    }

    /// Trades until a seat has a choice to make, or else begins play.
    fn exchange(&mut self) {
        while let Some(&(upper, lower, count)) = self.trades.last() {
            if self.book.rules.communism {
                let best = self.hands[upper].best(count);
                self.hand_over(lower, upper, self.hands[lower].worst(count));
                self.hand_over(upper, lower, best);
            } else {
                self.hand_over(lower, upper, self.hands[lower].best(count));
                if self.book.rules.exchange_return == ExchangeReturn::Any {
                    return;
                }
                self.hand_over(upper, lower, self.hands[upper].worst(count));
            }
            self.trades.pop();
        }
        let leader = self.leader();
        self.events.push(Event::PlayStarted { leader });
        self.deal = Some(Deal::begin(self.book, self.hands, leader, !self.start.places.is_empty()));
    }

    fn hand_over(&mut self, giver: usize, receiver: usize, cards: Hand) {
        self.hands[giver] -= cards;
        self.hands[receiver] += cards;
        self.events.push(Event::CardsGiven(CardsGiven { giver, receiver, count: cards.len(), cards }));
    }

    fn leader(&self) -> usize {
        let (rules, places) = (&self.book.rules, &self.start.places);
        let mut from_left = (1..=rules.players).map(|step| (self.start.dealer + step) % rules.players);
        let seat = match if places.is_empty() { rules.first_lead } else { rules.later_lead } {
            Lead::President => Some(places.seat_of(0)),
            Lead::Scum => Some(places.seat_of(rules.players - 1)),
            Lead::LeftOfDealer => from_left.next(),
            Lead::Holder(card) => from_left.find(|&seat| self.hands[seat].count(self.book.ranking.unit(card)) > 0),
        };
        seat.expect("no seat holds the card that leads")
    }

    fn end_deal(&mut self, deal: &Deal) {
        let (players, finish) = (self.start.players, deal.finish());
        for (&player, &points) in players.iter().zip(deal.points().iter()) {
            self.points[usize::from(player)] += u32::from(points);
        }
        (self.deal, self.hands) = (None, *deal.hands());
        if self.book.rules.reseat {
            let players = finish.iter().map(|&seat| players[usize::from(seat)]).collect();
            self.deal_next(players, (0..finish.len() as u8).collect());
        } else {
            self.deal_next(players, (0..finish.len()).map(|seat| finish.seat_of(seat) as u8).collect());
        }
    }
}
