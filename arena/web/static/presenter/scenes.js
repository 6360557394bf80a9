// Draws every scene but a deal.

import { SUIT_SHAPES } from "../viewer/card-art.js";
import { html, range, svg } from "../viewer/dom.js";
import { icon } from "../viewer/icons.js";
import { colour, counted } from "../viewer/words.js";

const SUITS = "SHCD";
const CONFETTI = 56;

export function drawScene(scene) {
  const header = html("header", {}, html("p", {}, scene.caption), html("h1", {}, html("bdi", {}, scene.heading)));
  const remarks = scene.remarks.length > 0 && html("div.remarks", {}, scene.remarks.map((text) => html("p", {}, text)));
  const body = html("div.scene-body", {}, BODIES[scene.kind](scene), remarks);
  return html("section.scene", { "data-kind": scene.kind }, scene.kind === "champion" && confetti(), header, body);
}

const BODIES = {
  opening: ({ entries, more }) => names(entries, more),
  round: bracket,
  table: ({ entries }) => html("ul.introduced", {}, entries.map(card)),
  scores: ({ entries }) => html("ol.rows", {}, entries.map(scoreRow)),
  standings,
  champion: ({ entries, more }) => [html("ul.introduced", {}, entries.map(card)), andMore(more)],
};

function suit(index) {
  const name = SUITS[index % SUITS.length];
  const picture = { viewBox: "-50 -50 100 100", "data-suit": name, "aria-hidden": "true" };
  return svg("svg.suit", picture, svg("path", { d: SUIT_SHAPES[name] }));
}

function andMore(more) {
  return more > 0 && html("p.remarks", {}, `and ${more.toLocaleString("en")} more`);
}

function who({ bot, owner }) {
  return html("span.who", {}, html("bdi.truncate", {}, bot), owner && html("small.truncate", {}, html("bdi", {}, owner)));
}

function names(entries, more) {
  const name = (entry, at) => html("li", { "--at": at }, html("span.seed", {}, String(entry.seed)), who(entry));
  const list = html("ul.names", { "data-few": entries.length <= 8 }, entries.map(name));
  return html("div.field-of-play", {}, list, andMore(more));
}

/** An entry as a playing card, which turns face up. */
function card({ bot, owner, seed, rank }, at, all) {
  const face = html(
    "div.face",
    {},
    html("span.corner", {}, rank ? "1" : String(seed), suit(at)),
    rank ? icon("crown") : suit(at),
    html("strong", { "--letters": Math.max(...bot.split(/[\s-]/).map((word) => word.length)) }, html("bdi", {}, bot)),
    html("small", {}, owner ? ["by ", html("bdi", {}, owner)] : !rank && `Seed ${seed}`),
  );
  const lean = (at - (all.length - 1) / 2) / Math.max(3, all.length - 1);
  return html("li", { "--at": at, "--lean": lean, ...colour(at) }, html("div.back"), face);
}

function row(entry, place, at) {
  return html(
    "li",
    { "data-lit": entry.lit, "data-rank": entry.rank, "--at": at },
    html("span.row-place", {}, entry.rank === 1 ? icon("crown") : place),
    who(entry),
    html("span.row-note", {}, entry.note),
    html("span.figure", {}, entry.figure),
  );
}

/** The last comes in first. Where nobody goes on, the table is tied and has no places yet. */
function scoreRow(entry, index, all) {
  return row(entry, all.some(({ lit }) => lit) ? String(index + 1) : "", all.length - 1 - index);
}

function standings({ ranks, entries, more }) {
  const last = ranks.findLastIndex((each) => each.lit);
  const line = (each, index) =>
    typeof each === "number"
      ? html("li.face-down-row", {}, html("span.row-place", {}, String(each)))
      : row(each, String(each.rank), last - index);
  const waiting = html("aside", {}, html("h2", {}, "Still to be placed"), names(entries, more));
  return html("div.resolver", {}, html("ol.rows", {}, ranks.map(line)), entries.length > 0 && waiting);
}

function bracket({ rounds, to_come: toCome, more }) {
  const column = (name, tables, state) => {
    const across = tables.length <= 4 ? 1 : tables.length <= 9 ? 3 : 4;
    const alone = rounds.length + toCome.length === 1;
    const shape = { "--across": alone && across === 1 ? Math.min(tables.length, 2) : across };
    return html("section", { "data-state": state }, !alone && html("h2", {}, name), html("div", shape, tables));
  };
  const drawn = (round, index) =>
    column(round.name, round.tables.map(table), index === rounds.length - 1 ? "now" : "past");
  const empty = (seats) =>
    html(
      "ol.bracket-table",
      { "aria-label": `A table of ${seats}` },
      range(seats).map(() => html("li")),
    );
  const later = toCome.map(({ name, seats }) => column(name, seats.map(empty), "later"));
  return [html("div.rounds", {}, rounds.map(drawn), later), andMore(more)];
}

function table({ number, seats, house_bots: houseBots }, at) {
  const seat = ({ bot, seed, points, advances }, index) =>
    html(
      "li",
      { "data-lit": advances, "--at": at * seats.length + index },
      html("span.seed", {}, String(seed)),
      html("bdi.truncate", {}, bot),
      points != null && html("span.figure", {}, points.toLocaleString("en")),
    );
  const house = houseBots > 0 && html("li.house", {}, counted(houseBots, "house bot"));
  return html("ol.bracket-table", { "aria-label": `Table ${number}`, "data-number": number }, seats.map(seat), house);
}

function confetti() {
  const piece = (index) =>
    html("span", { "--x": Math.random(), "--wait": Math.random(), "--size": Math.random() }, suit(index));
  return html("div.confetti", { "aria-hidden": "true" }, range(CONFETTI).map(piece));
}
