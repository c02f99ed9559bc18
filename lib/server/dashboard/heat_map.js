// A source's mean value by weekday and hour.

import { html } from './dom.js';
import { formatValue } from './wording.js';
import { weekdayOf } from './zone_clock.js';

const WEEKDAYS = ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday'];
const HOURS = [...Array(24).keys()];

/** @typedef {(number | null)[][]} Week By weekday, and then by hour. */

/**
 * @param {HistoryRow[]} hours One source's.
 * @param {import('./zone_clock.js').ZoneClock} clock
 * @returns {Week}
 */
export function weekOf(hours, clock) {
  const cells = WEEKDAYS.map(() => HOURS.map(() => ({ sum: 0, count: 0 })));
  for (const { time, value, count } of hours) {
    const face = clock.face(time);
    const cell = cells[weekdayOf(face)][Number(face.slice(11, 13))];
    cell.sum += (value || 0) * count;
    cell.count += count;
  }
  return cells.map(day => day.map(({ sum, count }) => count > 0 ? sum / count : null));
}

/**
 * @param {Week} week
 * @param {string} caption
 */
export function heatMap(week, caption) {
  const values = week.flat().map(value => value || 0);
  const [low, high] = [Math.min(0, ...values), Math.max(1, ...values)];
  /**
   * @param {number | null} value
   * @param {string} when
   */
  const cell = (value, when) => {
    const words = `${when}: ${value === null ? 'no data' : formatValue(value)}`;
    const node = html('td', { title: words, 'aria-label': words, class: value === null && 'none' });
    node.style.setProperty('--heat', String(((value || 0) - low) / (high - low)));
    return node;
  };
  const hours = HOURS.filter(hour => hour % 3 === 0)
    .map(hour => html('th', { colspan: 3, scope: 'col' }, String(hour)));
  const days = week.map((day, i) => html('tr', {},
    html('th', { scope: 'row' }, WEEKDAYS[i].slice(0, 3)),
    ...day.map((value, hour) => cell(value, `${WEEKDAYS[i]} ${hour}:00`))));
  return html('figure', { class: 'heat' },
    html('table', {}, html('thead', {}, html('tr', {}, html('th'), ...hours)),
      html('tbody', {}, ...days)),
    html('figcaption', {}, html('strong', {}, caption), formatValue(low), html('i'),
      formatValue(high)));
}

/**
 * The server's CSV is safe in a spreadsheet in the same way.
 * @param {[source: string, week: Week][]} weeks
 */
export function weeksAsCsv(weeks) {
  const rows = weeks.flatMap(([source, week]) => {
    const cell = `"${/^\s*[=+\-@]/.test(source) ? '\'' : ''}${source.replace(/"/g, '""')}"`;
    return week.flatMap((day, i) =>
      day.map((value, hour) => `${cell},${WEEKDAYS[i]},${hour},${value ?? ''}\n`));
  });
  return new Blob(['\uFEFFsource,weekday,hour,value\n', ...rows], { type: 'text/csv' });
}
