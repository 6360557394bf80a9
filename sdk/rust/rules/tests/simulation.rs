use arena_rules::{Deal, Event, Hand, Leg, Random, Rulebook, Simulation, View};

fn public(events: &[Event]) -> Vec<Event> {
    let hidden = |&event| match event {
        Event::DealStarted(start) => Event::DealStarted(arena_rules::DealStarted { hand: Hand::EMPTY, ..start }),
        Event::CardsGiven(gift) => Event::CardsGiven(arena_rules::CardsGiven { cards: Hand::EMPTY, ..gift }),
        event => event,
    };
    events.iter().map(hidden).collect()
}

fn facts(view: &View) -> String {
    let table = (view.table(), view.counts(), view.places(), view.waiting(), view.scores());
    let past: Vec<_> = view.past_deals().iter().map(|events| public(events)).collect();
    let cards = (view.own_cards(), view.unseen_cards(), view.plays());
    format!("{:?}", (view.seat(), view.kind(), table, cards, public(view.events()), past))
}

#[test]
fn a_simulated_seat_sees_what_the_real_one_does_and_no_more() {
    let (mut random, mut plays, mut compared) = (Random::new(1), Vec::new(), 0);
    for rules in ["classic", "party", "uecda", "big-two", "red-three", "party decks=2 players=6"].repeat(2) {
        let book = Rulebook::parse(rules).unwrap();
        let mut shuffles = vec![book.rules.deck(); 3];
        shuffles.iter_mut().for_each(|deck| random.shuffle(deck));
        let (mut leg, mut simulated) = (Leg::new(book, shuffles).unwrap(), None);
        while let Some(asked) = leg.decision() {
            let Some(&deal) = leg.deal() else {
                leg.give(leg.hands()[asked.seat].worst(asked.give)).unwrap();
                continue;
            };
            let real = leg.view(asked.player, 0);
            if simulated.is_none() || random.below(20) == 0 {
                simulated = Some((Simulation::new(&real, deal), real.clone()));
            }
            let (simulation, first) = simulated.as_mut().unwrap();
            let view = simulation.view(asked.seat);
            assert_eq!(facts(&view), facts(&real));
            assert!(view.sampler().knowledge.allows(deal.hands()) && view.sample().to_move() == asked.seat);
            for ((gift, really), known) in view.gifts().zip(real.gifts()).zip(first.gifts()) {
                assert_eq!(gift.cards, if known.cards.is_empty() { Hand::EMPTY } else { really.cards });
            }
            if view.gifts().eq(real.gifts()) {
                assert_eq!(view.events(), real.events());
            }
            let other = simulation.view((asked.seat + 1) % book.rules.players);
            assert!(deal.is_offer() || other.plays().is_empty());
            assert_eq!(other.own_cards(), deal.hands()[other.seat()]);
            deal.list_plays(&mut plays);
            let play = plays[random.below(plays.len())];
            leg.make(play);
            simulation.make(play);
            simulated.take_if(|(simulation, _)| simulation.is_over());
            compared += 1;
        }
    }
    assert!(compared > 1500);
}

#[test]
fn a_deal_from_hands_alone_counts_the_other_cards_as_played() {
    let book = Rulebook::parse("classic players=3").unwrap();
    let mut simulation = Simulation::from(Deal::parse(book, &["4S 9H 9C", "5C KD", "7D 7H"], 0).unwrap());
    assert_eq!(simulation.rank_counts(0), [0, 1, 0, 0, 0, 0, 2, 0, 0, 0, 0, 0, 0, 0]);
    assert_eq!(simulation.unseen_counts(0), [0, 0, 1, 0, 2, 0, 0, 0, 0, 0, 1, 0, 0, 0]);
    simulation.play(&"4S".parse().unwrap()).unwrap();
    assert_eq!(simulation.view(1).unseen_cards().len(), 4);
    assert!(simulation.view(1).is_legal(&"KD".parse().unwrap()));
    assert!(!simulation.view(2).is_legal(&"7D".parse().unwrap()));
    while let Some(first) = simulation.legal_moves().first() {
        simulation.play(first).unwrap();
    }
    assert!((0..3).all(|seat| simulation.view(seat).plays().is_empty()));
}
