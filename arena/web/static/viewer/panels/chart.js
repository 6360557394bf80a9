// Each bot's points after every deal, less the table's average, which spreads out lines that would otherwise all rise.

import { clamp, fill, html, range, set, svg } from "../dom.js";
import { botName, colour } from "../words.js";

const HEIGHT = 220;
const MARGIN = { left: 38, right: 10, top: 8, bottom: 24 };
const MOST_POINTS_DRAWN = 400;

export class Chart {
  #plot = html("div.plot");
  #legend = html("ul.legend");
  #cursor = svg("line.cursor", { y1: MARGIN.top, y2: HEIGHT - MARGIN.bottom });
  #match;
  #position = 0;
  #width;

  constructor(jump) {
    const dealAt = ({ clientX }) => {
      const share = (clientX - this.#plot.getBoundingClientRect().x - MARGIN.left) / this.#span;
      return clamp(Math.floor(share * this.#match.deals.length), 0, this.#match.deals.length - 1);
    };
    set(this.#plot, { onclick: (event) => jump(dealAt(event)) });
    this.element = html(
      "section.card.stack.tight.chart",
      {},
      html("h2", {}, "Points through the match"),
      html("p.muted.small", {}, "Above or below the table's average. Click to go to a deal."),
      this.#plot,
      this.#legend,
    );
    new ResizeObserver(() => this.#match && this.#plot.clientWidth !== this.#width && this.#draw()).observe(this.#plot);
  }

  /** `position` counts deals, with a fraction for the one on show. */
  show(match, position) {
    const changed = match !== this.#match;
    [this.#match, this.#position] = [match, position];
    if (changed) this.#draw();
    set(this.#cursor, { x1: this.#x(position), x2: this.#x(position) });
  }

  get #span() {
    return Math.max(1, this.#width - MARGIN.left - MARGIN.right);
  }

  #x(deals) {
    return (MARGIN.left + (this.#span * deals) / this.#match.deals.length).toFixed(1);
  }

  #draw() {
    const match = this.#match;
    this.#width = this.#plot.clientWidth;
    const lines = match.bots.map((_, bot) => leads(match, bot));
    const gap = roundUp(
      Math.max(2, ...lines.map((line) => line.reduce((most, lead) => Math.max(most, Math.abs(lead))))) / 2,
    );
    const y = (lead) => MARGIN.top + ((HEIGHT - MARGIN.top - MARGIN.bottom) * (2 * gap - lead)) / (4 * gap);
    const rule = (lead) => [
      svg(lead ? "line.rule" : "line.rule.zero", {
        x1: MARGIN.left,
        x2: this.#width - MARGIN.right,
        y1: y(lead),
        y2: y(lead),
      }),
      svg(
        "text.figure",
        { x: MARGIN.left - 6, y: y(lead) + 4 },
        lead > 0 ? `+${lead}` : String(lead).replace("-", "−"),
      ),
    ];
    const stride = Math.ceil(match.deals.length / MOST_POINTS_DRAWN);
    const trace = (line, bot) => {
      const points = line.flatMap((lead, at) =>
        at % stride && at < line.length - 1 ? [] : [`${this.#x(at)},${y(lead)}`],
      );
      return svg("polyline.trace", { points: points.join(" "), ...colour(bot) });
    };
    const picture = svg(
      "svg",
      { height: HEIGHT, role: "img", "aria-label": "A line for each bot's points. The standings give the figures." },
      this.#bands(),
      range(5).map((index) => rule((index - 2) * gap)),
      lines.map(trace),
      set(this.#cursor, { x1: this.#x(this.#position), x2: this.#x(this.#position) }),
    );
    fill(this.#plot, picture);
    fill(
      this.#legend,
      match.bots.map((_, bot) => html("li", colour(bot), botName(match, bot))),
    );
  }

  /** Shades every other leg, or every other deal of a short match with one leg. */
  #bands() {
    const { deals, legs, deals_in_leg: dealsInLeg } = this.#match;
    const [noun, size] = legs > 1 || deals.length > 20 ? ["Leg", dealsInLeg] : ["Deal", 1];
    return range(Math.ceil(deals.length / size)).map((band) => {
      const [x, end] = [band * size, Math.min(deals.length, (band + 1) * size)].map((count) => Number(this.#x(count)));
      return [
        band % 2 === 0 &&
          svg("rect.band", { x, y: MARGIN.top, width: end - x, height: HEIGHT - MARGIN.top - MARGIN.bottom }),
        svg("text", { x: (x + end) / 2, y: HEIGHT - 6 }, end - x > 48 ? `${noun} ${band + 1}` : String(band + 1)),
      ];
    });
  }
}

function leads(match, bot) {
  const line = [0];
  for (const { points } of match.deals) {
    if (points) line.push(line.at(-1) + points[bot] - points.reduce((sum, each) => sum + each) / points.length);
  }
  return line;
}

function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return Math.ceil(
    ([10, 12, 15, 20, 25, 30, 40, 50, 60, 80, 100].find((tenths) => tenths * power >= 10 * value) * power) / 10,
  );
}
