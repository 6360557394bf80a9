// The scrubber and the buttons under the table.

import { fill, html, range, set } from "./dom.js";
import { icon } from "./icons.js";
import { placeOf } from "./links.js";
import { SPEEDS } from "./playback.js";

const COPIED_MS = 1500;

export class Controls {
  #playback;
  #ticks = html("div.ticks", { "aria-hidden": "true" });
  #ticked;
  #listed;
  #back;
  #forward;
  #parts;

  constructor(playback, showKeys) {
    this.#playback = playback;
    const button = (label, symbol, onclick) =>
      html("button.button.quiet.square", { type: "button", title: label, "aria-label": label, onclick }, icon(symbol));
    const select = (label, choose) =>
      html("select", { "aria-label": label, title: label, onchange: ({ target }) => choose(target.value) });
    const here = () => playback.match.deals[playback.index];

    this.#back = [
      button("Previous deal", "deal-back", () => playback.dealBy(-1)),
      button("Previous trick", "trick-back", () => playback.trickBy(-1)),
      button("Step back", "back", () => playback.stepBy(-1)),
    ];
    this.#forward = [
      button("Step forward", "forward", () => playback.stepBy(1)),
      button("Next trick", "trick-forward", () => playback.trickBy(1)),
      button("Next deal", "deal-forward", () => playback.dealBy(1)),
    ];
    const parts = {
      play: html("button.button.primary.play-pause", { type: "button", onclick: () => playback.toggle() }),
      scrubber: html("input", {
        type: "range",
        min: 0,
        "aria-label": "Step in this deal",
        oninput: ({ target }) => playback.go(playback.index, target.valueAsNumber),
      }),
      leg: select("Leg", (leg) => playback.go(playback.find(Number(leg), here().number), 0, true)),
      deal: select("Deal", (index) => playback.go(Number(index), 0, true)),
      speed: select("Speed", (speed) => playback.choose({ speed: Number(speed) })),
      view: select("Cards on show", (bot) => playback.choose({ follow: bot === "" ? null : Number(bot) })),
      link: button("Copy a link to this move", "link", () => this.#copyLink()),
    };
    this.#parts = parts;
    const { bots, hands_shown: handsShown } = playback.match;
    fill(
      parts.speed,
      SPEEDS.map((speed) => new Option(`${speed}×`, speed)),
    );
    fill(
      parts.view,
      new Option("All hands", ""),
      bots.map((name, bot) => new Option(`As ${name}`, bot)),
    );
    parts.view.classList.add("view-choice");

    this.element = html(
      "div.controls.card",
      { role: "group", "aria-label": "Playback" },
      html("div.scrubber", {}, this.#ticks, parts.scrubber),
      html("div.control-group", {}, parts.leg, parts.deal),
      html("div.control-group.transport", {}, this.#back, parts.play, this.#forward),
      html(
        "div.control-group.choices",
        {},
        parts.speed,
        handsShown && [parts.view, location.protocol !== "about:" && parts.link],
        set(button("Keyboard shortcuts", "keys", showKeys), { "data-needs-keyboard": true }),
      ),
    );
  }

  show() {
    const { match, deal, index, at, playing, speed, follow, atStart, atEnd } = this.#playback;
    const parts = this.#parts;
    const label = playing ? "Pause" : "Play";
    if (parts.play.title !== label)
      set(fill(parts.play, icon(label.toLowerCase())), { title: label, "aria-label": label });
    for (const button of this.#back) set(button, { "aria-disabled": atStart && "true" });
    for (const button of this.#forward) set(button, { "aria-disabled": atEnd && "true" });

    const last = deal.steps.length - 1;
    set(parts.scrubber, { max: last, "aria-valuetext": `Step ${at} of ${last}`, "--done": at / Math.max(1, last) });
    parts.scrubber.value = at;
    // A live match's ticks would tell who goes out when, and of a fault to come.
    if (this.#ticked !== deal.steps[last] || !match.hands_shown) this.#tick(deal, match.hands_shown ? last : at);
    this.#ticked = deal.steps[last];

    const { leg } = match.deals[index];
    const listing = `${leg} ${match.deals.length}`;
    if (this.#listed !== listing) this.#list(match, leg);
    this.#listed = listing;
    // Setting a value that is already there would still close a list that the user has open.
    for (const [name, value] of Object.entries({ leg, deal: index, speed, view: follow ?? "" })) {
      if (parts[name].value !== String(value)) parts[name].value = value;
    }
  }

  #tick(deal, last) {
    const tick = (step, at) =>
      (step.lead || ["went_out", "revolution", "fault"].includes(step.kind)) &&
      html("span", { "data-kind": step.kind, "--at": at / Math.max(1, deal.steps.length - 1) });
    fill(this.#ticks, deal.steps.slice(0, last + 1).map(tick));
  }

  #list(match, leg) {
    const legs = match.deals.at(-1).leg + 1;
    set(
      fill(
        this.#parts.leg,
        range(legs).map((each) => new Option(`Leg ${each + 1}`, each)),
      ),
      { hidden: match.legs === 1 },
    );
    fill(
      this.#parts.deal,
      match.deals.map((deal, index) => deal.leg === leg && new Option(`Deal ${deal.number + 1}`, index)),
    );
  }

  async #copyLink() {
    const url = new URL(placeOf(this.#playback), location.href).href;
    try {
      await navigator.clipboard.writeText(url);
    } catch {
      // A site on plain HTTP has no clipboard.
      return prompt("The link to this move:", url);
    }
    fill(this.#parts.link, icon("done"));
    setTimeout(() => fill(this.#parts.link, icon("link")), COPIED_MS);
  }
}
