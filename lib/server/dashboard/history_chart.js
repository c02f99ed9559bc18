// The chart of a camera's values, with a line for each zone.

import { html } from './dom.js';
import { formatClock, formatValue } from './wording.js';

const COLOURS = ['#3b82f6', '#c026d3', '#0d9488', '#ea580c'];
const DASHES = [[], [7, 4], [2, 3], [10, 3, 2, 3]];
const TICK_PIXELS = 140;
const JAM_SHADE = '#dc262626';

/** @typedef {SourceDetail['readings']} Readings */

/**
 * Chart.js knows times only with a further library, and its ticks for numbers overlap at the ends.
 * @param {any} axis
 */
function spreadTicks(axis) {
  const gaps = Math.max(1, Math.floor(axis.chart.width / TICK_PIXELS));
  axis.ticks = Array.from({ length: gaps + 1 },
    (_, i) => ({ value: axis.min + (axis.max - axis.min) * i / gaps }));
}

/**
 * @param {any} chart
 * @param {number[][]} spans Each is from one time to another.
 */
function shade({ ctx, chartArea: { left, right, top, height }, scales }, spans) {
  ctx.fillStyle = JAM_SHADE;
  for (const span of spans) {
    const [from, to] = span
      .map(time => Math.min(right, Math.max(left, scales.x.getPixelForValue(time))));
    ctx.fillRect(from, top, Math.max(1, to - from), height);
  }
}

/**
 * @param {string} [label]
 * @param {(time: number) => string} [tickOf]
 * @param {(time: number) => string} [titleOf] For a tooltip.
 */
export function historyChart(label = 'Chart of the recent values', tickOf = formatClock,
  titleOf = formatClock) {
  const canvas = html('canvas', { role: 'img', 'aria-label': label });
  const theme = getComputedStyle(document.documentElement);
  const color = theme.getPropertyValue('--muted');
  const grid = { color: theme.getPropertyValue('--line'), drawBorder: false };
  /** @type {any} */
  let chart = null;
  /** @type {number[][]} */
  let shaded = [];

  const make = () => new Chart(canvas, {
    type: 'line',
    plugins: [{ beforeDatasetsDraw: () => chart && shade(chart, shaded) }],
    options: {
      animation: false,
      maintainAspectRatio: false,
      color,
      interaction: { mode: 'nearest', axis: 'x', intersect: false },
      scales: {
        x: {
          type: 'linear',
          bounds: 'data',
          grid: { display: false },
          afterBuildTicks: spreadTicks,
          ticks: { color, align: 'inner', maxRotation: 0, callback: tickOf },
        },
        y: { grid, suggestedMin: 0, suggestedMax: 1, ticks: { color, maxTicksLimit: 6 } },
      },
      plugins: {
        tooltip: {
          callbacks: {
            title: (/** @type {any[]} */ [item]) => titleOf(item.parsed.x),
            label: (/** @type {any} */ item) => formatValue(item.parsed.y),
          },
        },
      },
    },
  });

  return {
    node: html('div', { class: 'chart' }, canvas),
    /**
     * @param {{source: string, readings: Readings, usual?: Readings}[]} sources
     * @param {number[][]} [jams]
     */
    show(sources, jams = []) {
      Chart.defaults.font.family = theme.fontFamily;
      chart = chart || make();
      shaded = jams;
      const pointsOf = (/** @type {Readings} */ readings) =>
        readings.map(({ time, value }) => ({ x: time, y: value }));
      const lines = sources.flatMap(({ source, readings, usual = [] }, i) => {
        const name = source.slice(source.lastIndexOf('/') + 1);
        const colour = COLOURS[i % COLOURS.length];
        const line = {
          label: name,
          data: pointsOf(readings),
          borderColor: colour,
          backgroundColor: `${colour}22`,
          borderDash: DASHES[i % DASHES.length],
          borderWidth: 2,
          pointRadius: readings.length > 40 ? 0 : 2,
          fill: sources.length === 1,
        };
        return usual.every(({ value }) => value === null) ? [line] : [line, {
          label: sources.length > 1 ? `${name}, usual` : 'usual',
          data: pointsOf(usual),
          borderColor: sources.length > 1 ? colour : color,
          backgroundColor: 'transparent',
          borderDash: [3, 3],
          borderWidth: 1,
          pointRadius: 0,
          fill: false,
        }];
      });
      chart.options.plugins.legend.display = lines.length > 1;
      // Changed in place, so that a line that the user has hidden stays hidden.
      const old = chart.data.datasets;
      chart.data.datasets = lines.map((line, i) => Object.assign(old[i] || {}, line));
      chart.update();
    },
    close: () => chart && chart.destroy(),
  };
}
