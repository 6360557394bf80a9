// The strategy. Hands and moves are text: a card is a rank and a suit, with a space before the next, as in "5C 5D".

/**
 * The leg is about to begin, with `setup.rules` and `setup.seed`. This runs on the time allowed for starting.
 * Get numbers for `arena tune` here: `parameters.number("caution", 0.5, 0, 2)` or `parameters.whole("depth", 2, 1, 6)`.
 */
export function start(_setup, _parameters) {}

/** Called for each event of the leg in order, such as `{ type: "played", seat: 2, move: "5C 5D" }`. */
export function onEvent(_event) {}

/**
 * Play the weakest move that breaks up no set, or else the weakest of all.
 * `timeLeft()` gives the milliseconds until this move starts to use your spare time.
 */
export function play(turn, _timeLeft) {
  return turn.legal_moves.find((move) => isWholeSet(turn.hand, move)) ?? turn.legal_moves[0];
}

/** Choose the cards to give back in an exchange. The hand comes worst first. */
export function giveBack(exchange, _timeLeft) {
  return exchange.hand.split(" ").slice(0, exchange.count).join(" ");
}

/** Play one of `offer.legal_moves` out of turn, or decline with null. */
export function interject(_offer, _timeLeft) {
  return null;
}

function isWholeSet(hand, move) {
  const cards = move.split(" ");
  return move !== "pass" && hand.split(" ").filter((card) => rankOf(card) === rankOf(cards[0])).length === cards.length;
}

// A joker is "JK", which is not a jack.
function rankOf(card) {
  return card.startsWith("JK") ? "JK" : card[0];
}
