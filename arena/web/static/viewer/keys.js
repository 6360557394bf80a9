// Keyboard control, and the dialog that lists it.

import { html } from "./dom.js";
import { END } from "./playback.js";

const SHORTCUTS = [
  [["Space"], "Play or pause"],
  [["←", "→"], "Step back or forward"],
  [["T"], "Next trick"],
  [["D"], "Next deal"],
  [["L"], "The same deal in the next leg"],
  [["Shift"], "With T, D or L: back instead"],
  [["F"], "The fault, if there was one"],
  [["Home", "End"], "Start or end of the deal"],
  [["−", "+"], "Slower or faster"],
  [["V"], "All hands, or each seat's view in turn"],
  [["?"], "This list"],
];

/** Listens for the keys, and returns the dialog. Each of `more` has a `key`, a `meaning` and `act(direction)`. */
export function keyboard(playback, more = []) {
  const rows = [...more.map(({ key, meaning }) => [[key], meaning]), ...SHORTCUTS].map(([keys, meaning]) => [
    html(
      "dt",
      {},
      keys.map((key) => html("kbd", {}, key)),
    ),
    html("dd", {}, meaning),
  ]);
  const dialog = html(
    "dialog.shortcuts",
    { "aria-label": "Keyboard", closedby: "any" },
    html(
      "form.stack",
      { method: "dialog" },
      html("h2", {}, "Keyboard"),
      html("dl", {}, rows),
      html("button.button", {}, "Close"),
    ),
  );
  const actions = {
    " ": () => playback.toggle(),
    arrowleft: () => playback.stepBy(-1),
    arrowright: () => playback.stepBy(1),
    t: (direction) => playback.trickBy(direction),
    d: (direction) => playback.dealBy(direction),
    l: (direction) => playback.legBy(direction),
    f: () => playback.toFault(),
    home: () => playback.go(playback.index, 0),
    end: () => playback.go(playback.index, END),
    "-": () => playback.speedBy(-1),
    "+": () => playback.speedBy(1),
    "=": () => playback.speedBy(1),
    v: () => playback.followNext(),
    "?": () => dialog.showModal(),
    ...Object.fromEntries(more.map(({ key, act }) => [key.toLowerCase(), act])),
  };
  document.addEventListener("keydown", (event) => {
    const action = actions[event.key?.toLowerCase()];
    if (!action || !playback.deal || belongsElsewhere(event)) return;
    event.preventDefault();
    action(event.shiftKey ? -1 : 1);
  });
  return dialog;
}

function belongsElsewhere({ key, target, ctrlKey, metaKey, altKey }) {
  if (ctrlKey || metaKey || altKey || target.closest("dialog, select, textarea, input:not([type=range])")) return true;
  return key === " " && target.closest("button, summary") != null;
}
