// The choice behind the move on show: what else was legal, how long it took, and the bot's own note.

import { moveLabel } from "../cards.js";
import { fill, html } from "../dom.js";
import { isMove } from "../states.js";
import { botName, counted, duration } from "../words.js";

export class Decision {
  element = html("section.decision", { "aria-label": "Legal moves", tabindex: 0 });

  /** Between moves, or if asked to look `ahead`, it shows the choice that comes next. */
  show(scene, next, ahead) {
    const move = isMove(scene.step) && !ahead ? scene.step : next;
    fill(this.element, scene.step.kind === "fault" ? fault(scene) : choice(scene, move));
    const chosen = scene.step.note ? null : this.element.querySelector("[aria-current]");
    this.element.scrollTop = chosen ? chosen.offsetTop + chosen.offsetHeight * 1.3 - this.element.clientHeight : 0;
  }
}

function fault({ step }) {
  return [heading("The referee's account"), step.faults.map(({ detail }) => html("p", {}, detail))];
}

function choice({ match, deal, step, sees }, move) {
  if (!isMove(move)) return [heading("Legal moves"), html("p.muted", {}, "Nobody has a move to choose here.")];
  const name = botName(match, deal.players[move.seat]);
  if (!sees(move.seat)) return [heading("Legal moves"), html("p.muted", {}, "Only ", name, " can see them.")];

  const made = move === step;
  const forced = move.legal.length === 1 && !move.out_of_turn && !move.think_ms;
  const time = made ? ` · ${forced ? "forced" : duration(move.think_ms)}` : " to move";
  const option = (text, index) =>
    html("li", { "aria-current": made && index === move.chosen && "true" }, moveLabel(text, move.kinds));
  return [
    heading(counted(move.legal.length, "legal move"), html("span.think-time", {}, name, time)),
    made && move.note && html("p.note", {}, html("span.eyebrow", {}, "Private note"), html("bdi", {}, move.note)),
    html("ul.options", {}, move.legal.map(option)),
  ];
}

function heading(words, aside) {
  return html("div.panel-heading", {}, html("h2.eyebrow", {}, words), aside);
}
