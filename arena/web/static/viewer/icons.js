import { svg } from "./dom.js";

// Outlines in a box of 24.
const OUTLINES = {
  back: "M15 6l-6 6 6 6",
  forward: "M9 6l6 6-6 6",
  "trick-back": "M12 6l-6 6 6 6M19 6l-6 6 6 6",
  "trick-forward": "M12 6l6 6-6 6M5 6l6 6-6 6",
  "deal-back": "M6 6v12M18 6l-7 6 7 6z",
  "deal-forward": "M18 6v12M6 6l7 6-7 6z",
  link: "M10 14l4-4M11 7l1.5-1.5a4.2 4.2 0 0 1 6 6L17 13M13 17l-1.5 1.5a4.2 4.2 0 0 1-6-6L7 11",
  done: "M5 13l4.5 4.5L19 7",
  note: "M4 5h16v11H10l-4 4v-4H4zM8 9h8M8 12h5",
  keys: "M3 6h18v12H3zM7 10h.1M10.3 10h.1M13.7 10h.1M17 10h.1M8 14.5h8",
  warning: "M12 4l9.5 16h-19zM12 10v4.5M12 17.3v.1",
  revolution: "M8 19V5M4 9l4-4 4 4M16 5v14M12 15l4 4 4-4",
  lock: "M6 11h12v9H6zM8.5 11V8a3.5 3.5 0 0 1 7 0v3",
  trophy: "M7 4h10v6a5 5 0 0 1-10 0zM7 6H3.5c0 3 1 5 3.7 5.5M17 6h3.5c0 3-1 5-3.7 5.5M12 15v5M8 20h8",
};

const SOLIDS = {
  play: "M8 5l12 7-12 7z",
  pause: "M7 5h3v14H7zM14 5h3v14h-3z",
  crown: "M5 18L3 8l5.5 4L12 5.5l3.5 6.5L21 8l-2 10z",
};

export function icon(name) {
  const paint = { fill: name in SOLIDS ? "currentColor" : "none", stroke: "currentColor", "stroke-width": 1.9 };
  const line = { "stroke-linecap": "round", "stroke-linejoin": "round" };
  const path = svg("path", { d: SOLIDS[name] ?? OUTLINES[name], ...paint, ...line });
  return svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, path);
}
