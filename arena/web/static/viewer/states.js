// The server sends each step with only what it changed. This puts the whole states back together.

/** Adds `steps` to `deal`, each with the full `state` that follows it. */
export function extend(deal, steps) {
  let state = deal.steps.at(-1)?.state ?? { seats: deal.players.map(() => ({})) };
  for (const { table, seats, ...step } of steps) {
    state = { ...state, ...table, seats: state.seats.map((seat, index) => ({ ...seat, ...seats?.[index] })) };
    deal.steps.push({ ...step, state });
  }
  return deal;
}

export function unfold(deal) {
  return extend({ ...deal, steps: [] }, deal.steps);
}

export function isMove(step) {
  return step?.kind === "played" || step?.kind === "passed";
}

/** Each bot's points over the first `count` deals of the match. */
export function pointsAfter(match, count) {
  const deals = match.deals.slice(0, count);
  return match.bots.map((_, bot) => deals.reduce((sum, deal) => sum + (deal.points?.[bot] ?? 0), 0));
}
