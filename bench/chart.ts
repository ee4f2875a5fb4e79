/** A column of ratios as an SVG bar chart: sorted, on a logarithmic scale, with bars growing from 1x. */

import { escapeMarkup } from "../src/report/markup";
import { formatValue, geomean, type Table, valuesOf } from "./results";

const WIDTH = 760;
const PLOT = { left: 260, right: 700, top: 44 };
const ROW_HEIGHT = 17;
const COLOURS = { above: "#2a78b8", below: "#c8553d", mean: "#1f2933", grid: "#d9dee3" };

interface Bar {
  readonly name: string;
  readonly value: number;
  readonly isMean?: boolean;
}

function barsOf(table: Table, heading: string): Bar[] {
  const values = valuesOf(table, heading);
  const bars = table.rows
    .flatMap(({ name }, index) => (values[index] ? [{ name, value: values[index] }] : []))
    .sort((first, second) => second.value - first.value);
  const mean = geomean(values);
  return mean === null ? [] : [...bars, { name: "geomean", value: mean, isMean: true }];
}

/** Undefined if the table has nothing to draw. */
export function chartOf(table: Table): string | undefined {
  const bars = table.chart === undefined ? [] : barsOf(table, table.chart);
  if (bars.length === 0) return undefined;
  const powers = bars.map(({ value }) => Math.log2(value));
  const [low, high] = [Math.floor(Math.min(0, ...powers)), Math.ceil(Math.max(1, ...powers))];
  const xOf = (power: number): number =>
    Math.round(PLOT.left + ((power - low) / (high - low)) * (PLOT.right - PLOT.left));
  const bottom = PLOT.top + bars.length * ROW_HEIGHT;

  const grid = Array.from({ length: high - low + 1 }, (_, index) => {
    const [power, x] = [low + index, xOf(low + index)];
    const line = `<path d="M${x} ${PLOT.top - 4}V${bottom}" stroke="${power === 0 ? COLOURS.mean : COLOURS.grid}"/>`;
    return `${line}<text x="${x}" y="${bottom + 15}" text-anchor="middle">${2 ** power}x</text>`;
  });
  const shapes = bars.map(({ name, value, isMean }, index) => {
    const y = PLOT.top + index * ROW_HEIGHT;
    const [from, to] = [xOf(Math.min(0, powers[index])), xOf(Math.max(0, powers[index]))];
    const colour = isMean ? COLOURS.mean : value >= 1 ? COLOURS.above : COLOURS.below;
    return [
      `<g${isMean ? ' font-weight="bold"' : ""}>`,
      `<text x="${PLOT.left - 10}" y="${y + 11}" text-anchor="end">${escapeMarkup(name)}</text>`,
      `<rect x="${from}" y="${y + 1}" width="${Math.max(1, to - from)}" height="12" fill="${colour}"/>`,
      `<text x="${to + 5}" y="${y + 11}">${formatValue(value, "x")}</text></g>`,
    ].join("");
  });
  const title = escapeMarkup(`${table.title}: ${table.chart}`);
  const size = `width="${WIDTH}" height="${bottom + 26}"`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" ${size} role="img" font-family="sans-serif" font-size="12" fill="${COLOURS.mean}">`,
    `<title>${title}</title><rect ${size} fill="#fff"/>`,
    `<text x="${WIDTH / 2}" y="24" text-anchor="middle" font-size="14" font-weight="bold">${title}</text>`,
    ...grid,
    ...shapes,
    "</svg>\n",
  ].join("\n");
}
