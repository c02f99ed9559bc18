// The chart of a camera's recent values, with a line for each zone.

import { html } from './dom.js';
import { formatClock, formatValue } from './wording.js';

const COLOURS = ['#3b82f6', '#c026d3', '#0d9488', '#ea580c'];
const DASHES = [[], [7, 4], [2, 3], [10, 3, 2, 3]];
const TICK_PIXELS = 140;

/**
 * Chart.js knows times only with a further library, and its ticks for numbers overlap at the ends.
 * @param {any} axis
 */
function spreadTicks(axis) {
  const gaps = Math.max(1, Math.floor(axis.chart.width / TICK_PIXELS));
  axis.ticks = Array.from({ length: gaps + 1 },
    (_, i) => ({ value: axis.min + (axis.max - axis.min) * i / gaps }));
}

export function historyChart() {
  const canvas = html('canvas', { role: 'img', 'aria-label': 'Chart of the recent values' });
  const theme = getComputedStyle(document.documentElement);
  const color = theme.getPropertyValue('--muted');
  const grid = { color: theme.getPropertyValue('--line'), drawBorder: false };
  /** @type {any} */
  let chart = null;

  const make = () => new Chart(canvas, {
    type: 'line',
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
          ticks: { color, align: 'inner', maxRotation: 0, callback: formatClock },
        },
        y: { grid, suggestedMin: 0, suggestedMax: 1, ticks: { color, maxTicksLimit: 6 } },
      },
      plugins: {
        tooltip: {
          callbacks: {
            title: (/** @type {any[]} */ [item]) => formatClock(item.parsed.x),
            label: (/** @type {any} */ item) => formatValue(item.parsed.y),
          },
        },
      },
    },
  });

  return {
    node: html('div', { class: 'chart' }, canvas),
    /** @param {SourceDetail[]} sources */
    show(sources) {
      Chart.defaults.font.family = theme.fontFamily;
      chart = chart || make();
      chart.options.plugins.legend.display = sources.length > 1;
      // Changed in place, so that a line that the user has hidden stays hidden.
      const old = chart.data.datasets;
      chart.data.datasets = sources.map(({ source, readings }, i) => Object.assign(old[i] || {}, {
        label: source.slice(source.lastIndexOf('/') + 1),
        data: readings.map(({ time, value }) => ({ x: time, y: value })),
        borderColor: COLOURS[i % COLOURS.length],
        backgroundColor: `${COLOURS[i % COLOURS.length]}22`,
        borderDash: DASHES[i % DASHES.length],
        borderWidth: 2,
        pointRadius: readings.length > 40 ? 0 : 2,
        fill: sources.length === 1,
      }));
      chart.update();
    },
    close: () => chart && chart.destroy(),
  };
}
