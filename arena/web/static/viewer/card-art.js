// The drawings on the cards, in a box of 100 by 140.

import { svg } from "./dom.js";

const disc = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 1 ${2 * r} 0a${r} ${r} 0 1 1 ${-2 * r} 0Z`;

// Each fills a square of 100 around the origin.
export const SUIT_SHAPES = {
  C: `${disc(0, -26, 23)}${disc(-25, 11, 23)}${disc(25, 11, 23)}${disc(0, 0, 12)}M3 8C4 30 9 42 18 49H-18C-9 42-4 30-3 8Z`,
  D: "M0-50Q17-22 40 0Q17 22 0 50Q-17 22-40 0Q-17-22 0-50Z",
  H: "M0 47C-14 28-48 8-48-18C-48-36-36-45-24-45C-12-45-3-38 0-27C3-38 12-45 24-45C36-45 48-36 48-18C48 8 14 28 0 47Z",
  S:
    "M0-50C12-30 45-14 45 11C45 25 35 33 24 33C15 33 8 29 4 22C5 34 9 43 17 49H-17C-9 43-5 34-4 22" +
    "C-8 29-15 33-24 33C-35 33-45 25-45 11C-45-14-12-30 0-50Z",
  joker: "M0-50L13-17L49-15L21 8L30 43L0 24L-30 43L-21 8L-49-15L-13-17Z",
};

// The heights of the pips: those that come in pairs, then those on the centre line.
const PIPS = {
  2: [[], [32, 108]],
  3: [[], [32, 70, 108]],
  4: [[32, 108], []],
  5: [[32, 108], [70]],
  6: [[32, 70, 108], []],
  7: [[32, 70, 108], [51]],
  8: [
    [32, 70, 108],
    [51, 89],
  ],
  9: [[29, 56, 84, 111], [70]],
  T: [
    [29, 56, 84, 111],
    [42.5, 97.5],
  ],
};

const ROBE = [
  ["ink", "M-24 30V25Q-24 11-8 9H8Q24 11 24 25V30Z"],
  ["cloth", "M-15 11L-8 9H8L15 11L8 30H-8Z"],
  ["gold", `M-10 9H10L0 22Z${disc(0, 26, 1.8)}${disc(-18, 22, 1.6)}${disc(18, 22, 1.6)}`],
];
const FACE = ["skin", "M-9-13H9V0Q9 11 0 12Q-9 11-9 0Z"];
const EYES = ["dark", `${disc(-3.8, -3, 1.2)}${disc(3.8, -3, 1.2)}`];
const WINK = ["dark", `${disc(3.8, -3, 1.2)}M-6-3.5H-1.8V-2.5H-6Z`];
const SMILE = ["red", "M-3 4.5Q0 8.5 3 4.5Z"];
const SWORD = [
  ["steel", "M-19-8L-15-10.5H16V-5.5H-15Z"],
  ["gold", "M15-14H17.5V-9.5H23V-6.5H17.5V-2H15Z"],
];

const FIGURES = {
  K: (suit) => [
    ...(suit === "H" ? SWORD : []),
    ["steel", "M-10-13H10Q14-2 13 8H-13Q-14-2-10-13Z"],
    ...ROBE,
    FACE,
    ["steel", "M-9 0Q-4 4 0 1.5Q4 4 9 0Q10 13 0 18Q-10 13-9 0Z"],
    EYES,
    SMILE,
    ["gold", `M-11-10L-14-25L-6-19L0-28L6-19L14-25L11-10Z`],
    ["ink", disc(0, -15, 2)],
  ],
  Q: () => [
    ["hair", "M-9-15H9Q15-6 14 3Q19 10 14 15H-14Q-19 10-14 3Q-15-6-9-15Z"],
    ...ROBE,
    FACE,
    ["hair", "M-10-14H10V-3Q3-6 0-11Q-3-6-10-3Z"],
    EYES,
    SMILE,
    [
      "gold",
      `M-9-13L-12-22Q-4-16 0-25Q4-16 12-22L9-13Z${disc(-12, -23, 1.8)}${disc(0, -26, 1.8)}${disc(12, -23, 1.8)}`,
    ],
  ],
  J: (suit) => [
    ["gold", "M-10-13H10Q13-2 15 5Q11 9 7 6H-7Q-11 9-15 5Q-13-2-10-13Z"],
    ...ROBE,
    FACE,
    "SH".includes(suit) ? WINK : EYES,
    SMILE,
    ["gold", "M4-17Q8-29 21-28Q18-17 4-17Z"],
    ["ink", "M-11-10Q-19-17-9-21Q2-24 11-19Q16-15 11-10Z"],
    ["cloth", "M-11-12.5H11V-9H-11Z"],
  ],
  joker: () => [
    ...ROBE,
    ["gold", "M-8 8H8L19 17L9 16L7 24L0 17L-7 24L-9 16L-19 17Z"],
    FACE,
    EYES,
    ["red", `M-5 3Q0 11 5 3Z`],
    ["red", "M-10-9Q-13-17-20-11Q-19-27-2-17L2-17Q19-27 20-11Q13-17 10-9Z"],
    ["ink", "M-6-9Q-7-21 0-27Q7-21 6-9Z"],
    ["gold", `${disc(-20, -9, 2.4)}${disc(20, -9, 2.4)}${disc(0, -27, 2.4)}M-10-11H10V-8H-10Z`],
  ],
};

function pip(suit, x, y, size, turned = false) {
  const transform = `translate(${x} ${y}) scale(${size / 100}) rotate(${turned ? 180 : 0})`;
  return svg("path.ink", { d: SUIT_SHAPES[suit], transform });
}

function figure(rank, suit, x, y, scale) {
  const shapes = FIGURES[rank](suit).map(([paint, d]) => svg(`path.${paint}`, { d }));
  return svg("g", { transform: `translate(${x} ${y}) scale(${scale})` }, shapes);
}

function corner(rank, suit, x, size) {
  if (rank === "joker") return pip(suit, x + 1, size * 0.7, size * 0.8);
  const squeezed = rank === "T" && { textLength: size * 0.82, lengthAdjust: "spacingAndGlyphs" };
  const text = svg("text.ink", { x, y: size * 0.8 + 6, "font-size": size, ...squeezed }, rank === "T" ? "10" : rank);
  return svg("g", {}, text, pip(suit, x, size * 1.24 + 7, size * 0.64));
}

const bothWaysUp = (draw) => [draw(), svg("g", { transform: "rotate(180 50 70)" }, draw())];

/** A traditional face, for cards that are drawn large. */
export function fullFace(rank, suit) {
  const corners = bothWaysUp(() => corner(rank, suit, 14, 25));
  if (rank === "A") return [corners, pip(suit, 50, 70, 50)];
  if (rank in FIGURES) {
    const frame = svg("rect.frame", { x: 26, y: 10, width: 48, height: 120, rx: 4 });
    return [corners, frame, bothWaysUp(() => figure(rank, suit, 50, 41.2, 0.97))];
  }
  const [pairs, singles] = PIPS[rank];
  const places = [
    ...pairs.flatMap((y) => [
      [35, y],
      [65, y],
    ]),
    ...singles.map((y) => [50, y]),
  ];
  return [corners, places.map(([x, y]) => pip(suit, x, y, 20, y > 70))];
}

/** A large corner and one picture, which can be read in a tight fan. */
export function compactFace(rank, suit) {
  const picture = rank in FIGURES ? figure(rank, suit, 62, 96, 1.25) : pip(suit, 63, 101, 52);
  return [corner(rank, suit, 19, 38), picture];
}
