// Bots play far faster than the table shows them, so a live match's outline runs ahead. This cuts it back.

export class SoFar {
  #key = [];
  #match;

  /** The match without the results that the table has not reached. A replay keeps them all. */
  of({ match, index, step, atEnd }) {
    if (match.hands_shown || atEnd) return match;
    const played = index + (step.kind === "deal_ended" ? 1 : 0);
    // The panels draw again whenever they get another object.
    if (match !== this.#key[0] || played !== this.#key[1]) {
      const deals = match.deals.map((deal, at) => (at < played ? deal : { ...deal, places: null, points: null }));
      this.#key = [match, played];
      this.#match = { ...match, deals, points: null, faults: [] };
    }
    return this.#match;
  }
}
