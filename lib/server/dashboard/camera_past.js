// One camera's history: its chart beside what is usual, its heat map, and its jams.

import { ask } from './api.js';
import { cameraIdOf, linkTo, nameOf } from './city.js';
import { html, panel, setText } from './dom.js';
import { heatMap, weekOf, weeksAsCsv } from './heat_map.js';
import { historyChart } from './history_chart.js';
import { formatLength } from './jam_age.js';
import { jamList } from './jam_list.js';
import { address, csvLink, loader, rangeForm } from './past_parts.js';
import { DAY, HOUR } from './zone_clock.js';

const MAX_LINES = 8;
const MAX_POINTS = 800;
const PERIODS = [60, 300, 900, HOUR, 3 * HOUR, 6 * HOUR, DAY, 7 * DAY];
// Up to this span, the chart shows each reading.
const SHORT_SPAN = 3 * HOUR;
const HEAT_SPAN = 28 * DAY;

/** @typedef {import('./past_parts.js').Choice} Choice */
/** @typedef {import('./past_parts.js').Query} Query */

/** @param {Query} query */
async function rowsBySource(query) {
  /** @type {Map<string, HistoryRow[]>} */
  const sources = new Map();
  for (const row of (await ask(address('api/history', query))).rows) {
    const own = sources.get(row.source);
    if (own) own.push(row);
    else sources.set(row.source, [row]);
  }
  return new Map([...sources].sort(([a], [b]) => a < b ? -1 : 1).slice(0, MAX_LINES));
}

/**
 * The line is broken where nothing was stored for much longer than is typical.
 * @param {{time: number, value: number | null}[]} rows
 */
function withGaps(rows) {
  const gaps = rows.slice(1).map((row, i) => row.time - rows[i].time).sort((a, b) => a - b);
  const longest = Math.max(600, 3 * gaps[gaps.length >> 1]);
  return rows.flatMap((row, i) => i > 0 && row.time - rows[i - 1].time > longest ?
    [{ time: (row.time + rows[i - 1].time) / 2, value: null }, row] : [row]);
}

/**
 * @param {Choice} choice
 * @param {string} source
 * @param {number} since
 * @param {number} until
 */
function chartPanel({ clock }, source, since, until) {
  const span = until - since;
  const every = span <= SHORT_SPAN ? undefined :
    PERIODS.find(period => span / period <= MAX_POINTS) || 28 * DAY;
  const query = { source, since, until, every, timezone: clock.zone };
  const chart = historyChart('Chart of the values, beside what is usual', clock.tick,
    time => clock.moment(time));
  const note = html('small');
  const loading = loader(async () => {
    const [values, usual, { jams }] = await Promise.all([rowsBySource(query),
      rowsBySource({ ...query, field: 'usual' }),
      ask(address('api/jams', { source, since, until }))]);
    if (!chart.node.isConnected) return;
    const lines = [...values].map(([id, rows]) => ({
      source: id, readings: withGaps(rows), usual: withGaps(usual.get(id) || []),
    }));
    const hasUsual = lines.some(line => line.usual.some(row => row.value !== null));
    chart.node.hidden = lines.length === 0;
    chart.show(lines, jams.map((/** @type {Jam} */ jam) => [jam.began, jam.began + jam.duration]));
    setText(note, lines.length === 0 ? 'Nothing was stored in this time.' : [
      every ? `Means of ${every < DAY ? formatLength(every) : `${every / DAY} d`}.` : '',
      jams.length > 0 ? 'Jams are shaded.' : '',
      hasUsual ? '' : 'What is usual was not known yet.'].join(' '));
  });
  const node = panel('Values', csvLink('history.csv', 'api/history', query), loading.node,
    chart.node, note);
  return { node, update: loading.update, close: chart.close };
}

/**
 * @param {Choice} choice
 * @param {string} source
 * @param {number} since
 * @param {number} until
 */
function heatPanel({ clock }, source, since, until) {
  const maps = html('div', { class: 'heats' });
  const note = html('small');
  const download = html('a', { class: 'button', download: 'heat-map.csv', hidden: true },
    'Download CSV');
  const loading = loader(async () => {
    const hours = await rowsBySource({ source, since, until, every: HOUR, timezone: clock.zone });
    /** @type {Parameters<typeof weeksAsCsv>[0]} */
    const weeks = [...hours].map(([id, rows]) => [id, weekOf(rows, clock)]);
    maps.replaceChildren(...weeks.map(([id, week]) => heatMap(week, id.slice(source.length + 1))));
    Object.assign(download,
      { href: URL.createObjectURL(weeksAsCsv(weeks)), hidden: weeks.length === 0 });
    setText(note, `${weeks.length > 0 ? 'Means' : 'Nothing was stored'} from ${
      clock.day(since)} to ${clock.day(until - 1)}.`);
  });
  return {
    node: panel('By weekday and hour', download, loading.node, maps, note),
    update: loading.update,
    close: () => URL.revokeObjectURL(download.href),
  };
}

/**
 * @param {Choice} choice
 * @param {string} source A camera, or one of its zones.
 * @returns {Page}
 */
export function cameraPast(choice, source) {
  const range = choice.range(1);
  const until = range.until ?? Math.ceil(choice.now + 1);
  const since = range.since ?? until - DAY;
  const live = choice.city.sources.get(source);
  const camera = choice.city.cameras.get(live ? cameraIdOf(live) : source);
  const title = live ? nameOf(live) : camera ? camera.name : source;
  const chart = chartPanel(choice, source, since, until);
  const heat = heatPanel(choice, source, Math.min(since, until - HEAT_SPAN), until);
  const jams = jamList(choice, { source, since, until: range.until });
  const links = html('div', { class: 'tools' },
    camera ? html('a', { class: 'button', href: linkTo(camera.id) }, 'Live') : '',
    html('a', { class: 'button', href: choice.link('') }, 'All jams'));
  return {
    title,
    node: html('div', { class: 'page past' },
      html('div', { class: 'heading' }, html('h1', {}, title), links), rangeForm(choice, 1),
      chart.node, heat.node, jams.node),
    update: () => [chart, heat, jams].forEach(part => part.update()),
    close: () => [chart, heat].forEach(part => part.close()),
  };
}
