// One deal, which plays itself on the viewer's table with all hands on show.

import { fill, html } from "../viewer/dom.js";
import { END, Playback } from "../viewer/playback.js";
import { isMove } from "../viewer/states.js";
import { Table } from "../viewer/table.js";

export class DealScene {
  #body = html("div.scene-body");
  #points;
  #playback;
  #table;
  #totals;

  constructor({ heading, caption, deal }, speed) {
    const listener = { changed: (animated) => this.#show(animated), failed: reportError };
    this.#playback = new Playback({ deal: () => Promise.resolve(deal.script) }, deal.outline, listener);
    Object.assign(this.#playback, { speed, playing: true });
    this.#points = deal.points;
    const header = html("header", {}, html("h1.truncate", {}, heading), html("p", {}, caption));
    this.element = html("section.scene", { "data-kind": "deal" }, header, this.#body);
  }

  start() {
    return this.#playback.go(0, 0);
  }

  /** Lays the table afresh, at the page's present size. */
  lay() {
    this.#table = new Table(this.#playback.match);
    fill(this.#body, this.#table.element);
    this.#totals = this.#points.map((points, bot) => {
      const total = html("span.seat-total", { hidden: points == null });
      this.#table.element.querySelector(`.seat[data-bot="${bot}"] .seat-words`).after(total);
      return total;
    });
    this.#show(false);
  }

  /** Whether a hand that could lie in one row at a legible size has been folded into more. */
  get cramped() {
    const fit = Number(document.documentElement.style.getPropertyValue("--fit"));
    return fit > 1 && [...this.#body.querySelectorAll(".hand")].some((hand) => hand.style.getPropertyValue("--rows") > 1);
  }

  /** Jumps to the end of the deal, and says whether it was not there yet. */
  finish() {
    if (this.#playback.atEnd) return false;
    this.#playback.go(0, END, true);
    return true;
  }

  play(playing = !this.#playback.playing) {
    this.#playback.choose({ playing });
  }

  speedBy(direction) {
    this.#playback.speedBy(direction);
    return this.#playback.speed;
  }

  stop() {
    this.#table = null;
    this.play(false);
  }

  #show(animated) {
    if (!this.#table) return;
    const { match, deal, step, at, speed } = this.#playback;
    const next = deal.steps[at + 1];
    const turn = isMove(next) && !next.out_of_turn ? next.seat : null;
    this.#table.draw({ match, deal, step, nearest: 0, sees: () => true, turn, distant: true }, animated ? speed : 0);
    deal.players.forEach((bot, seat) => {
      const points = this.#points[bot] + (step.state.seats[seat].points ?? 0);
      if (this.#points[bot] != null) fill(this.#totals[bot], String(points), html("small", {}, points === 1 ? "pt" : "pts"));
    });
  }
}
