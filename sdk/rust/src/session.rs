//! Turns the referee's messages into calls on a bot.

use std::error::Error;
use std::time::Duration;

use arena_rules::{Question, Random, format_cards};

use crate::proto::bot_message::Kind as Answer;
use crate::proto::referee_message::Kind as Request;
use crate::proto::{BotMessage, Decline, Ready, RefereeMessage};
use crate::timing::Timer;
use crate::{Bot, Move, View, parameters};

const NOTE_CHARACTERS: usize = 1000;

pub(crate) struct Session<B> {
    bot: B,
    view: View,
    timer: Option<Timer>,
}

impl<B: Bot> Session<B> {
    pub(crate) fn new(bot: B) -> Self {
        Session { bot, view: View::default(), timer: None }
    }

    pub(crate) fn answer(&mut self, message: RefereeMessage) -> Result<BotMessage, Box<dyn Error>> {
        self.view.countdown = self.timer.as_ref().map(Timer::asked);
        self.view.bank = Duration::from_millis(message.bank_ms.into());
        // A bot that watched its clock has drawn a number of random numbers that no later run can repeat.
        *self.view.random() = Random::new(Random::new(self.view.seed ^ u64::from(message.id)).bits());
        // An event of a kind that is newer than this crate arrives empty.
        for event in message.events.into_iter().filter_map(|event| event.kind) {
            self.bot.on_event(&event);
            self.view.observe(event)?;
        }
        let answer = self.decide(message.kind.ok_or("The referee asked something that this SDK does not know.")?)?;
        let note = self.view.note.take().chars().take(NOTE_CHARACTERS).collect();
        if let Some(timer) = &mut self.timer {
            timer.answered();
        }
        Ok(BotMessage { id: message.id, kind: Some(answer), note })
    }

    fn decide(&mut self, request: Request) -> Result<Answer, Box<dyn Error>> {
        let Session { bot, view, timer } = self;
        let played = |play: Move| Answer::Move(play.to_string());
        Ok(match request {
            Request::Start(start) => {
                view.start_leg(&start)?;
                *timer = start.clock.map(|clock| Timer::new(Duration::from_millis(clock.move_ms.into()), clock.cpu));
                bot.start(view);
                parameters::check()?;
                Answer::Ready(Ready { wants_end: true })
            }
            Request::End(_) => Answer::Ready(Ready::default()),
            Request::Turn(choice) => {
                view.pose(Question::Turn, &choice.hand, &choice.table, &choice.legal_moves)?;
                played(bot.play(view))
            }
            Request::Offer(choice) => {
                view.pose(Question::Offer, &choice.hand, &choice.table, &choice.legal_moves)?;
                bot.interject(view).filter(|play| !play.is_pass()).map_or(Answer::Decline(Decline {}), played)
            }
            Request::Exchange(exchange) => {
                view.pose(Question::Exchange, &exchange.hand, "", &[] as &[&str])?;
                Answer::Give(format_cards(&bot.give_back(view, exchange.count as usize)))
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::proto::{CardsGiven, Choice, DealStarted, Exchange, Played, Revolution, Start};
    use crate::{Card, Event, proto};

    struct Talkative;

    impl Bot for Talkative {
        fn play(&mut self, view: &View) -> Move {
            view.note("é".repeat(5000));
            view.legal_moves[0].clone()
        }
    }

    fn ask(session: &mut Session<Talkative>, events: Vec<Option<Event>>, request: Request) -> BotMessage {
        let events = events.into_iter().map(|kind| proto::Event { kind }).collect();
        session.answer(RefereeMessage { id: 7, events, bank_ms: 0, kind: Some(request) }).unwrap()
    }

    fn dealt(number: u32) -> Option<Event> {
        let (counts, hand) = (vec![36, 35, 35], "3S 3H".into());
        Some(Event::DealStarted(DealStarted { number, seat: 1, counts, hand, ..Default::default() }))
    }

    fn choice() -> Choice {
        let legal_moves = vec!["3S 3H".into(), "pass".into()];
        Choice { legal_moves, hand: "3S 3H".into(), table: "7S JK=7".into(), ..Default::default() }
    }

    fn after_a_revolution() -> (Session<Talkative>, BotMessage) {
        let mut session = Session::new(Talkative);
        let rules = Some(View::of("revolution players=3 decks=2 jokers=1 joker=wild", "", "").rules);
        ask(&mut session, vec![], Request::Start(Start { rules, ..Default::default() }));
        let events = vec![
            dealt(0),
            None,
            Some(Event::Played(Played { seat: 0, r#move: "7S JK=7".into(), out_of_turn: false })),
            Some(Event::Revolution(Revolution { reversed: true })),
        ];
        let reply = ask(&mut session, events, Request::Turn(choice()));
        (session, reply)
    }

    #[test]
    fn the_view_follows_the_events() {
        let (Session { view, .. }, reply) = after_a_revolution();
        assert_eq!((reply.id, reply.kind), (7, Some(Answer::Move("3S 3H".into()))));
        assert_eq!(reply.note.chars().count(), NOTE_CHARACTERS);
        assert_eq!((view.seat, view.reversed, view.history.len(), view.time_left()), (1, true, 3, None));
        assert_eq!(view.counts, [34, 35, 35]);
        assert_eq!(view.unseen().len(), 102);
        assert_eq!(view.unseen().iter().filter(|&&card| card == Card::JOKER).count(), 1);
    }

    #[test]
    fn a_new_deal_puts_the_last_among_the_past_ones() {
        let (mut session, _) = after_a_revolution();
        let gift = Some(Event::CardsGiven(CardsGiven { giver: 2, receiver: 1, count: 2, cards: "2S JK".into() }));
        let exchange = Exchange { count: 2, hand: "4C 6D 2S JK".into() };
        let reply = ask(&mut session, vec![dealt(1), gift], Request::Exchange(exchange));
        assert_eq!((reply.kind, reply.note), (Some(Answer::Give("4C 6D".into())), String::new()));
        let view = session.view;
        assert_eq!((view.past_deals[0].len(), view.received().len()), (3, 2));
        assert_eq!((view.deal, view.reversed, view.played.len(), view.table.clone()), (1, false, 0, None));
        assert_eq!(view.counts, [36, 37, 33]);
    }

    #[test]
    fn what_one_decision_draws_does_not_reach_the_next() {
        let next_after = |draws: usize| {
            let (mut session, _) = after_a_revolution();
            for _ in 0..draws {
                session.view.random().bits();
            }
            let mut first_draw = |id| {
                let kind = Some(Request::Turn(choice()));
                session.answer(RefereeMessage { id, kind, ..Default::default() }).unwrap();
                session.view.random().bits()
            };
            [first_draw(8), first_draw(9)]
        };
        assert_eq!(next_after(1), next_after(100));
        assert_ne!(next_after(1)[0], next_after(1)[1]);
    }

    #[test]
    fn an_offer_is_declined_by_default() {
        let (mut session, _) = after_a_revolution();
        assert_eq!(ask(&mut session, vec![], Request::Offer(choice())).kind, Some(Answer::Decline(Decline {})));
    }
}
