//! Turns the protocol's messages into the types of the rules, and back.

use std::collections::HashMap;

use arena_rules::{BySeat, CardsGiven, DealStarted, Error, Event, Hand, Rulebook, Rules, Trick};
use arena_rules::{format_cards, parse_cards};

use crate::proto;

macro_rules! options {
    ($($always:ident)*; $($optional:ident)*) => {
        pub(crate) fn read_rules(rules: &proto::Rules) -> Result<&'static Rulebook, Error> {
            // Every field is named, so this stops compiling when the protocol gains an option.
            let proto::Rules { exchange, $($always,)* $($optional,)* } = rules;
            let exchange: Vec<String> = exchange.iter().map(u32::to_string).collect();
            let mut settings = vec![format!("classic exchange={}", exchange.join(","))];
            $(settings.push(format!("{}={}", stringify!($always), $always));)*
            $(settings.extend($optional.iter().map(|value| format!("{}={value}", stringify!($optional))));)*
            Rulebook::parse(&settings.join(" "))
        }

        pub(crate) fn write_rules(rules: &Rules) -> proto::Rules {
            let (options, defaults): (HashMap<_, _>, _) = (rules.options().into_iter().collect(), Rules::default().options());
            let changed = |name| Some(&options[name]).filter(|&value| !defaults.contains(&(name, value.clone())));
            proto::Rules {
                exchange: rules.exchange.iter().map(|&count| count as u32).collect(),
                $($always: options[stringify!($always)].parse().unwrap_or_default(),)*
                $($optional: changed(stringify!($optional)).and_then(|value| value.parse().ok()),)*
            }
        }
    };
}

options! {
    players decks jokers joker order dealer reseat exchange_return communism first_lead later_lead trick pass_locks
    beat_own equal_rank revolution bomb_count bomb_clears bomb_out_of_turn pair_tops_bomb lead_bomb royal_bombs
    finish_on_bomb quick_clear ending sequences eight_cut suit_lock spade_three;
    plays suits straights flush triples lead_card_played
}

/// `trick` is the table before the event.
pub(crate) fn read_event(trick: &Trick, event: &crate::Event) -> Result<Event, Error> {
    use crate::Event as Told;
    let book = trick.book();
    let hand = |cards: &str| -> Result<Hand, Error> { Ok(book.ranking.pack(&parse_cards(cards)?)) };
    let by_seat = |numbers: &[u32]| -> BySeat<u8> { numbers.iter().map(|&number| number as u8).collect() };
    Ok(match event {
        Told::DealStarted(start) => Event::DealStarted(DealStarted {
            number: start.number as usize,
            seat: Some(start.seat as usize),
            players: by_seat(&start.players),
            dealer: start.dealer as usize,
            counts: by_seat(&start.counts),
            places: by_seat(&start.places),
            hand: hand(&start.hand)?,
        }),
        Told::CardsGiven(gift) => Event::CardsGiven(CardsGiven {
            giver: gift.giver as usize,
            receiver: gift.receiver as usize,
            count: gift.count as usize,
            cards: hand(&gift.cards)?,
        }),
        Told::PlayStarted(start) => Event::PlayStarted { leader: start.leader as usize },
        Told::Played(played) => {
            let play = book.read(trick.pile(), &played.r#move.parse()?)?;
            Event::Played { seat: played.seat as usize, play, out_of_turn: played.out_of_turn }
        }
        Told::Passed(passed) => Event::Passed { seat: passed.seat as usize },
        Told::Skipped(skipped) => Event::Skipped { seat: skipped.seat as usize },
        Told::Cleared(cleared) => Event::Cleared { leader: cleared.leader as usize },
        Told::Revolution(revolution) => Event::Revolution { reversed: revolution.reversed },
        Told::WentOut(out) => Event::WentOut { seat: out.seat as usize, place: out.place as usize },
        Told::DealEnded(end) => Event::DealEnded { finish: by_seat(&end.finish), points: by_seat(&end.points) },
    })
}

pub(crate) fn write_event(book: &Rulebook, event: Event) -> crate::Event {
    use crate::Event as Told;
    let text = |hand| format_cards(&book.ranking.unpack(hand));
    let list = |numbers: BySeat<u8>| numbers.iter().map(|&number| number.into()).collect();
    match event {
        Event::DealStarted(start) => Told::DealStarted(proto::DealStarted {
            number: start.number as u32,
            seat: start.seat.unwrap_or_default() as u32,
            players: list(start.players),
            dealer: start.dealer as u32,
            counts: list(start.counts),
            places: list(start.places),
            hand: text(start.hand),
        }),
        Event::CardsGiven(gift) => Told::CardsGiven(proto::CardsGiven {
            giver: gift.giver as u32,
            receiver: gift.receiver as u32,
            count: gift.count as u32,
            cards: text(gift.cards),
        }),
        Event::PlayStarted { leader } => Told::PlayStarted(proto::PlayStarted { leader: leader as u32 }),
        Event::Played { seat, play, out_of_turn } => {
            Told::Played(proto::Played { seat: seat as u32, r#move: book.move_of(play).to_string(), out_of_turn })
        }
        Event::Passed { seat } => Told::Passed(proto::Passed { seat: seat as u32 }),
        Event::Skipped { seat } => Told::Skipped(proto::Skipped { seat: seat as u32 }),
        Event::Cleared { leader } => Told::Cleared(proto::Cleared { leader: leader as u32 }),
        Event::Revolution { reversed } => Told::Revolution(proto::Revolution { reversed }),
        Event::WentOut { seat, place } => Told::WentOut(proto::WentOut { seat: seat as u32, place: place as u32 }),
        Event::DealEnded { finish, points } => {
            Told::DealEnded(proto::DealEnded { finish: list(finish), points: list(points) })
        }
    }
}
