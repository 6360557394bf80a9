//! Plays deals at random, and prints the number of turns: `playouts DEALS RULES`. A benchmark times it.

use arena_rules::{Deal, Error, Random, Rulebook};

fn main() -> Result<(), Error> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let deals: usize = arguments.first().and_then(|text| text.parse().ok()).unwrap_or(100_000);
    let book = Rulebook::parse(arguments.get(1).map_or("classic", String::as_str))?;
    let (mut random, mut deck, players) = (Random::new(1), book.rules.deck(), book.rules.players);
    let mut starts = Vec::new();
    for _ in 0..1000 {
        random.shuffle(&mut deck);
        let hand = |seat| deck.iter().skip(seat).step_by(players).copied().collect();
        starts.push(Deal::new(book, &(0..players).map(hand).collect::<Vec<_>>(), 0)?);
    }
    let (mut plays, mut turns) = (Vec::new(), 0u64);
    for mut deal in starts.iter().copied().cycle().take(deals) {
        while !deal.is_over() {
            deal.list_plays(&mut plays);
            deal.make(plays[random.below(plays.len())]);
            turns += 1;
        }
    }
    println!("{turns}");
    Ok(())
}
