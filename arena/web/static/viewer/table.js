// The card table. It draws the state that it is given, and knows no rule of the game.

import { drawCard, split, suitLabels } from "./cards.js";
import { fill, html, set } from "./dom.js";
import { icon } from "./icons.js";
import { animate } from "./motion.js";
import { Seat } from "./seat.js";
import { arrange } from "./seating.js";
import { faultWords, resultWords, stepWords } from "./words.js";

// How long each kind of step stays on show at normal speed.
const PAUSES_MS = {
  deal_started: 1400,
  cards_given: 1300,
  played: 800,
  passed: 420,
  revolution: 1600,
  deal_ended: 2800,
};
const FLIGHT_MS = 440;

export function pauseAfter(step) {
  return PAUSES_MS[step.kind] ?? 750;
}

export class Table {
  #pile = html("div.pile", { role: "group", "aria-label": "The trick" });
  #banner = html("div.banner");
  #caption = html("p.caption");
  #revolution = html("span.mark", {}, icon("revolution"), "Revolution");
  #lock = html("span.mark");
  #kind = html("span.mark.kind");
  #marks = html("div.table-marks", {}, this.#revolution, this.#lock, this.#kind);
  #middle = html("div.middle", {}, this.#marks, this.#pile, this.#caption, this.#banner);
  #felt = html("div.felt");
  #plays = new Map();
  #arranged = {};
  #seats;
  #scene;
  #roomy;

  /** With `roomy`, the nearest hand is always large enough to pick cards from. */
  constructor(match, roomy = false) {
    this.#roomy = roomy;
    this.#seats = match.bots.map((_, bot) => new Seat(match, bot));
    fill(
      this.#felt,
      this.#middle,
      this.#seats.map((seat) => seat.element),
    );
    this.element = html("div.card-table", { "data-crowded": match.bots.length > 6, "data-roomy": roomy }, this.#felt);
    new ResizeObserver(() => requestAnimationFrame(() => this.#refit())).observe(this.element);
  }

  handOf(bot) {
    return this.#seats[bot].hand;
  }

  /**
   * Draws `scene`: { match, deal, step, nearest (a seat), sees(seat), turn (a seat), final }. With `distant`,
   * the nearest hand has the same bold faces as the others.
   * Cards fly there at `speed`, or jump if that is 0.
   */
  draw(scene, speed = 0) {
    const before = this.#scene;
    this.#scene = scene;
    if (scene.deal !== before?.deal) {
      for (const { hand } of this.#seats) hand.show([]);
      this.#showPile([]);
    }
    const unmoved = !this.#arrange() && ["step", "turn", "final"].every((part) => scene[part] === before[part]);
    // Drawing it again would cut short the cards that are in the air.
    if (unmoved) return;
    animate(this.#felt, this.#pile, speed && FLIGHT_MS / speed, () => this.#show());
  }

  #refit() {
    if (this.#scene && this.#room !== this.#arranged.room) this.draw(this.#scene);
  }

  /** The cards' size follows the table's width and the window's height. */
  get #room() {
    return `${this.element.clientWidth} ${document.documentElement.clientHeight}`;
  }

  #faceUp(seat) {
    return this.#scene.sees(seat) && this.#scene.step.state.seats[seat].hand != null;
  }

  /** Seats the players, and says whether anything changed. */
  #arrange() {
    const { deal, nearest, distant } = this.#scene;
    const width = this.element.clientWidth;
    const room = this.#room;
    const view = `${nearest} ${deal.players.map((_, seat) => this.#faceUp(seat))}`;
    if (room === this.#arranged.room && deal === this.#arranged.deal && view === this.#arranged.view) return false;
    this.#arranged = { room, deal, view };

    const players = deal.players.length;
    const layout = arrange(players, width, this.#roomy);
    set(this.element, { "data-narrow": layout.narrow });
    this.#felt.style.gridTemplateRows = layout.rows;
    this.#middle.style.gridArea = layout.middle;
    deal.players.forEach((bot, seat) => {
      const chair = (seat - nearest + players) % players;
      this.#seats[bot].sit(
        layout.chairs[chair],
        chair === 0 && layout.largeHand && !distant,
        deal.places[seat],
        seat === deal.dealer,
      );
    });
    for (const [seat, bot] of deal.players.entries()) this.handOf(bot).fit(deal.most_cards, this.#faceUp(seat));
    return true;
  }

  #show() {
    const { match, deal, step, sees, turn } = this.#scene;
    const { state } = step;
    deal.players.forEach((bot, seat) => {
      this.#seats[bot].show(state.seats[seat], this.#faceUp(seat), seat === turn);
    });
    this.#showPile(state.pile);
    set(this.element, { "data-reversed": state.reversed, "data-step": step.kind });
    this.#revolution.hidden = !state.reversed;
    set(fill(this.#lock, icon("lock"), "Locked to", suitLabels(state.lock)), { hidden: !state.lock });
    set(fill(this.#kind, state.top_kind), { hidden: !(state.top_kind && state.pile.length) });
    const banner = this.#bannerWords();
    set(fill(this.#banner, banner), { hidden: !banner });
    fill(this.#caption, !banner && html("span", {}, stepWords(match, deal, step, sees)));
  }

  #bannerWords() {
    const { match, deal, step, sees, final } = this.#scene;
    const headline = (symbol, words) => [icon(symbol), html("strong", {}, words)];
    // A fault in the middle of a trick leaves the trick on show.
    if (step.kind === "fault" && !step.state.pile.length) {
      return [headline("warning", faultWords(match, step.faults[0])), html("span", {}, "A fault ends the match.")];
    }
    if (step.kind !== "deal_ended") return null;
    if (!final) return headline("crown", stepWords(match, deal, step, sees));
    return [headline("trophy", resultWords(match)), html("span", {}, `${Math.max(...match.points)} points`)];
  }

  #showPile(plays) {
    const next = new Map();
    plays.forEach((move, index) => {
      const key = `${index} ${move}`;
      const cards = split(move);
      const play =
        this.#plays.get(key) ??
        html(
          "div.play",
          { "--cards": cards.length },
          cards.map((card, place) => set(drawCard(card, true), { "--at": place })),
        );
      const depth = plays.length - 1 - index;
      set(play, { "--depth": depth, "data-depth": Math.min(depth, 3), "aria-hidden": depth > 0 && "true" });
      next.set(key, play);
    });
    for (const [key, play] of this.#plays) if (!next.has(key)) play.remove();
    for (const play of next.values()) if (!play.isConnected) this.#pile.append(play);
    this.#plays = next;
  }
}
