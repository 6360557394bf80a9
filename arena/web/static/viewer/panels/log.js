// The list of a deal's steps.

import { fill, html, set } from "../dom.js";
import { icon } from "../icons.js";
import { colour, duration, stepWords } from "../words.js";

export class Log {
  element = html("ol.log", { tabindex: 0, "aria-label": "Moves" });
  #jump;
  #deal;
  #view;

  /** With `jump`, a click on a step goes there. */
  constructor(jump) {
    this.#jump = jump;
  }

  /** Lists the first `count` steps and marks step `at`. */
  show({ match, deal, sees }, at, count) {
    const view = deal.players.map((_, seat) => sees(seat)).join();
    if (deal !== this.#deal || view !== this.#view) fill(this.element);
    [this.#deal, this.#view] = [deal, view];
    const rows = this.element.children;
    while (rows.length > count) this.element.lastChild.remove();
    while (rows.length < count) this.element.append(this.#row(match, deal, rows.length, sees));

    const current = rows[at];
    if (current.hasAttribute("aria-current")) return;
    this.element.querySelector("[aria-current]")?.removeAttribute("aria-current");
    set(current, { "aria-current": "step" });
    // Not scrollIntoView, which would move the whole page too.
    this.element.scrollTop = current.offsetTop - this.element.clientHeight * 0.55;
  }

  #row(match, deal, at, sees) {
    const step = deal.steps[at];
    const row = html(
      "li",
      { "data-kind": step.kind, "data-lead": step.lead, ...(step.seat != null && colour(deal.players[step.seat])) },
      html("span.log-words", {}, stepWords(match, deal, step, sees)),
      !!step.note && sees(step.seat) && html("span", { role: "img", "aria-label": "Has a note" }, icon("note")),
      step.think_ms > 0 && html("span.log-time", {}, duration(step.think_ms)),
    );
    return this.#jump ? set(row, { "data-jumps": true, onclick: () => this.#jump(at) }) : row;
  }
}
