// Starts the viewer on a finished match.

import { fill, html } from "./dom.js";
import { goToPlace } from "./links.js";
import { embeddedMatch, servedMatch } from "./sources.js";
import { Viewer } from "./viewer.js";

const root = document.querySelector(".viewer");
const source = root.dataset.source
  ? servedMatch(root.dataset.source)
  : embeddedMatch(document.querySelector("#match").text);
const match = await source.outline().catch((error) => {
  fill(root, html("p.notice.bad", { role: "alert" }, error.message));
});
if (match) goToPlace(new Viewer(root, source, match).playback, location.hash);
