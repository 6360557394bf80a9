// The points so far, best first, beside the final points once there are any.

import { fill, html } from "../dom.js";
import { pointsAfter } from "../states.js";
import { botName, colour } from "../words.js";

export class Standings {
  element = html("table.standings", { "aria-label": "Standings" });
  #shown;

  /** Counts the first `deals` deals. */
  show(match, deals) {
    const shown = `${deals} ${match.points}`;
    if (shown === this.#shown) return;
    this.#shown = shown;

    const points = pointsAfter(match, deals);
    const most = Math.max(1, ...points);
    const faulted = match.faults.map((fault) => fault.bot);
    const row = (bot) =>
      html(
        "tr",
        colour(bot),
        html("th", { scope: "row" }, botName(match, bot), faulted.includes(bot) && html("span.badge.bad", {}, "fault")),
        html("td.bar", { "aria-hidden": "true" }, html("span", { "--share": points[bot] / most })),
        html("td.number", {}, String(points[bot])),
        match.points && html("td.number.muted", {}, String(match.points[bot])),
      );
    const order = match.bots.map((_, bot) => bot).sort((a, b) => points[b] - points[a]);
    const columns = [
      html("th.eyebrow", {}, "Points"),
      html("td.bar", { "aria-hidden": "true" }),
      html("th.number", {}, "Now"),
    ];
    fill(
      this.element,
      html("thead", {}, html("tr", {}, columns, match.points && html("th.number", {}, "Final"))),
      html("tbody", {}, order.map(row)),
    );
  }
}
