// Keeps a game in touch with the server. The open request is also how the server knows that someone is here.

import { fill, set } from "../viewer/dom.js";
import { fetchJson, RefusedError, RETRY_MS, sleep } from "../viewer/sources.js";
import { Game } from "./game.js";

const root = document.querySelector(".viewer");
const problem = document.querySelector("#table-problem");
const leave = document.querySelector("#leave");
const report = (message) => set(fill(problem, message), { hidden: !message });

const game = new Game(root, async (question, text) => {
  // The form holds the token that every request which changes something needs.
  const body = new URLSearchParams([...new FormData(leave), ["question", question], ["answer", text]]);
  try {
    await fetchJson(`${root.dataset.source}/answer`, { method: "POST", body });
  } catch (error) {
    report(error.message);
    await sleep(RETRY_MS);
    game.askAgain();
  }
});

for (let state = { version: -1 }; !state.ending; ) {
  const first = Math.max(0, game.deals.length - 1);
  try {
    state = await fetchJson(`${root.dataset.source}/state?version=${state.version}&deal=${first}`);
  } catch (error) {
    report(error.message);
    if (error instanceof RefusedError) break;
    await sleep(RETRY_MS);
    continue;
  }
  report(null);
  game.update(state, first);
}
leave.hidden = true;
