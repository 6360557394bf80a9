// Says what happened, for the log, the middle of the table and screen readers.

import { cardLabels, moveLabel } from "./cards.js";
import { html } from "./dom.js";

const VERDICTS = {
  timeout: "ran out of time",
  illegal_move: "made an illegal move",
  crash: "crashed",
  out_of_memory: "ran out of memory",
  protocol_error: "broke the protocol",
  failed_start: "failed to start",
};

export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function ordinal(place) {
  return `${place + 1}${["st", "nd", "rd"][place] ?? "th"}`;
}

export function duration(ms) {
  if (ms === 0) return "< 1 ms";
  return ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(1)} s`;
}

export function colour(bot) {
  return { "--colour": `var(--series-${bot})` };
}

export function botName(match, bot) {
  return html("bdi.bot-name", { ...colour(bot), title: match.bots[bot] }, match.bots[bot]);
}

export function faultWords(match, fault) {
  return [botName(match, fault.bot), ` ${VERDICTS[fault.verdict] ?? fault.verdict}`];
}

/** Who won, once the match is over and no fault ended it. */
export function resultWords(match) {
  const best = Math.max(...match.points);
  const winners = match.points.flatMap((points, bot) => (points === best ? [bot] : []));
  if (winners.length > 2) return [`${winners.length} players tie for first`];
  const [first, second] = winners.map((bot) => botName(match, bot));
  return second ? [first, " and ", second, " tie for first"] : [first, " wins the match"];
}

/** `sees(seat)` says whether that seat's cards are on show. */
export function stepWords(match, deal, step, sees) {
  const name = (seat) => botName(match, deal.players[seat]);
  const who = step.seat != null && name(step.seat);
  switch (step.kind) {
    case "deal_started":
      return who ? [who, " deals"] : ["The bots start"];
    case "cards_given": {
      const shown = step.cards && (sees(step.seat) || sees(step.receiver));
      return [
        who,
        " gives ",
        shown ? cardLabels(step.cards) : counted(step.count, "card"),
        " to ",
        name(step.receiver),
      ];
    }
    case "played":
      return [
        who,
        step.lead ? " leads " : " plays ",
        moveLabel(step.move, step.kinds),
        step.out_of_turn && " out of turn",
      ];
    case "passed":
      return [who, " passes"];
    case "skipped":
      return [who, " is skipped"];
    case "cleared":
      return ["Cleared: ", who, " to lead"];
    case "revolution":
      return [step.state.reversed ? "Revolution! Low cards are high" : "The revolution is over"];
    case "went_out":
      return [who, ` is out as ${match.titles[step.place]}`];
    case "deal_ended":
      return [who, " is President"];
    case "fault":
      return step.faults.map((fault, index) => [index > 0 && ", ", faultWords(match, fault)]);
  }
}
