// Starts the viewer on a running match, and keeps it up to date until the match is over.

import { fill, html, set } from "./dom.js";
import { RefusedError, RETRY_MS, servedMatch, sleep } from "./sources.js";
import { Viewer } from "./viewer.js";

const POLL_MS = 1000;
const WITH_NO_TABLE = {
  queued: "This match is waiting for its turn. It will open here.",
  running: "This match is under way. If it is not shown live, its replay will open here when it ends.",
  abandoned: "The server gave this match up, so there is nothing to watch.",
  finished: "Opening the replay…",
};

const root = document.querySelector(".viewer");
const status = document.querySelector("#live-status");
const problem = document.querySelector("#live-problem");
const source = servedMatch(root.dataset.source);
let playback = null;

async function follow(match) {
  if (playback) {
    // The last deal that is known always comes again, unless the match has started over.
    if (!match.deals.length) return location.reload();
    return playback.grow({ ...match, deals: [...playback.match.deals.slice(0, -1), ...match.deals] });
  }
  if (!match.deals.length) return;
  playback = new Viewer(root, source, match).playback;
  playback.playing = true;
  await playback.go(match.running ? match.deals.length - 1 : 0, 0, true);
}

function showStatus({ state, replay }) {
  const badge = {
    running: html("span.badge.live.bad", {}, "Live"),
    queued: html("span.badge", {}, "Waiting to start"),
  };
  const latest = () => playback?.go(playback.match.deals.length - 1, 0, true);
  fill(
    status,
    badge[state] ?? html("span.badge", {}, state === "finished" ? "Finished" : "Given up"),
    state === "running" && playback && html("button.button.small", { type: "button", onclick: latest }, "Latest deal"),
    replay && html("a.button.small.primary", { href: replay }, "Open the replay"),
  );
}

for (let shown = null; ; await sleep(POLL_MS)) {
  try {
    const { match, ...job } = await source.outline(playback ? `?since=${playback.match.deals.length - 1}` : "");
    if (match) await follow(match);
    set(problem, { hidden: true });
    const now = `${job.state} ${playback != null}`;
    if (now !== shown) showStatus(job);
    shown = now;
    if (!playback && job.replay) location.replace(job.replay);
    if (!playback) fill(root.querySelector(".empty"), WITH_NO_TABLE[job.state]);
    if (job.state === "finished" || job.state === "abandoned") break;
  } catch (error) {
    set(fill(problem, error.message), { hidden: false });
    if (error instanceof RefusedError) break;
    await sleep(RETRY_MS);
  }
}
