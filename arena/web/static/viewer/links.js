// The address of a place in a match: #leg=2&deal=3&step=17&view=1, or #fault. Legs, deals and bots count from 1.
// In place of the step, move=5 is the deal's fifth play or pass, and move=0 the end of its exchange.

export function placeOf(playback) {
  const { leg, number } = playback.match.deals[playback.index];
  const view = playback.follow == null ? "" : `&view=${playback.follow + 1}`;
  return `#leg=${leg + 1}&deal=${number + 1}&step=${playback.at}${view}`;
}

export function isPlace(hash) {
  return /^#(leg|deal|step|move|view|fault)(=|$)/.test(hash);
}

export async function goToPlace(playback, hash) {
  const place = new URLSearchParams(hash.slice(1));
  const number = (name, absent) => (/^\d+$/.test(place.get(name)) ? Number(place.get(name)) : absent);
  const view = number("view", 0) - 1;
  playback.follow = playback.match.hands_shown && view in playback.match.bots ? view : null;
  if (place.has("fault") && playback.match.faults.length) return playback.toFault();
  const index = playback.find(number("leg", 1) - 1, number("deal", 1) - 1);
  await playback.go(index, number("step", 0));
  if (place.has("move") && playback.deal && playback.index === index) {
    await playback.go(index, stepOfMove(playback.deal.steps, number("move", 0)));
  }
}

function stepOfMove(steps, move) {
  const moves = steps.flatMap((step, at) => (step.kind === "played" || step.kind === "passed" ? [at] : []));
  return move ? (moves[move - 1] ?? steps.length) : (moves[0] ?? 1) - 1;
}
