// The report of a week: the worst places, the hours lost to jams, and the cameras' uptime.

import { ask } from './api.js';
import { button, html, panel, tableHead } from './dom.js';
import { formatLength } from './jam_age.js';
import { address, csvLink, loader, placeName, zoneMenu } from './past_parts.js';
import { counted, formatCount, formatValue } from './wording.js';
import { HOUR, daysAfter, weekdayOf } from './zone_clock.js';

// So that it fits on a page. The CSV has them all.
const ROWS = 10;

/** @typedef {import('./past_parts.js').Choice} Choice */

/** @param {number} share It is rounded down, so that only a perfect one is 100 %. */
function percent(share) {
  return `${Math.floor(share * 1000 + 1e-6) / 10} %`;
}

/**
 * @param {Place[]} places
 * @param {'jams' | 'duration' | 'uptime'} figure
 */
function total(places, figure) {
  return places.reduce((sum, place) => sum + place[figure], 0);
}

/** @param {Place[]} places */
function totals(places) {
  const hours = total(places, 'duration') / HOUR;
  return html('div', { class: 'totals' }, ...[
    [hours.toLocaleString('en', { maximumFractionDigits: 1 }), 'Hours lost to jams'],
    [formatCount(total(places, 'jams')), 'Jams'],
    [`${formatCount(places.filter(place => place.jams > 0).length)} of ${
      formatCount(places.length)}`, 'Places had a jam'],
    [percent(total(places, 'uptime') / places.length), 'Mean uptime'],
  ].map(([figure, words]) =>
    html('p', { class: 'panel' }, html('b', {}, figure), html('span', {}, words))));
}

/**
 * @param {Place[]} places Worst first.
 * @param {(place: Place) => Node} link
 */
function sections(places, link) {
  /**
   * @param {string[]} titles
   * @param {Place[]} all
   * @param {(place: Place) => string[]} cells
   */
  const table = (titles, all, cells) => html('table', {}, tableHead(titles),
    html('tbody', {}, ...all.slice(0, ROWS).map(place => html('tr', {},
      ...[link(place), ...cells(place)].map(cell => html('td', {}, cell))))));
  const failing = places.filter(place => place.uptime < 1 - 1e-9)
    .sort((a, b) => a.uptime - b.uptime);
  const rest = failing.length > ROWS ?
    `${formatCount(failing.length - ROWS)} more had gaps, and ` : '';
  return [
    totals(places),
    panel('Worst places', table(['Place', 'Jammed', 'Jams', 'Mean'], places, place =>
      [formatLength(place.duration), formatCount(place.jams), formatValue(place.value)]),
    html('small', {}, 'Hours lost are the hours for which a place was jammed, added up.')),
    panel('Uptime',
      failing.length > 0 ? table(['Camera', 'Uptime'], failing, one => [percent(one.uptime)]) : '',
      html('small', {}, `${rest}${counted(places.length - failing.length, 'camera')
      } gave values all the time.`)),
  ];
}

/**
 * @param {Choice} choice
 * @returns {Page}
 */
export function reportPage(choice) {
  const { clock } = choice;
  const given = choice.query.get('week') || '';
  const isDate = /^\d{4}-\d\d-\d\d$/.test(given) && !Number.isNaN(Date.parse(given));
  const day = isDate ? given : clock.face(choice.now);
  const monday = daysAfter(day, -weekdayOf(day));
  const [since, until] = [0, 7].map(days => clock.timeOf(`${daysAfter(monday, days)}T00:00`));
  const body = html('div', { class: 'report' });
  const loading = loader(async () => {
    /** @type {{rows: Place[]}} */
    const { rows } = await ask(address('api/report', { since, until }));
    const link = (/** @type {Place} */ place) => html('a', {
      href: choice.link(`/cameras/${encodeURIComponent(place.source)}`, { since, until }),
    }, placeName(place));
    body.replaceChildren(...rows.length > 0 ?
      sections(rows, link) : [html('p', { class: 'empty' }, 'Nothing was stored in this week.')]);
  });

  const picker = html('input', { type: 'date', value: monday, required: true });
  const step = (/** @type {string} */ words, /** @type {number} */ days) =>
    button(words, () => choice.change({ week: daysAfter(monday, days) }));
  const form = html('form', { class: 'range' }, html('label', {}, 'Week of', picker),
    zoneMenu(choice), html('button', {}, 'Apply'), step('Earlier', -7), step('Later', 7));
  form.onsubmit = event => {
    event.preventDefault();
    choice.change({ week: picker.value });
  };
  return {
    title: `Week of ${monday}`,
    node: html('div', { class: 'page past' },
      html('div', { class: 'heading' }, html('h1', {}, 'Weekly report'),
        html('span', { class: 'muted' },
          `${clock.day(since)} to ${clock.day(until - 1)}, ${clock.zone}`),
        html('div', { class: 'tools' },
          html('a', { class: 'button', href: choice.link('') }, 'Jams'),
          button('Print', () => print()),
          csvLink(`report-${monday}.csv`, 'api/report', { since, until }))),
      form, loading.node, body),
    update: loading.update,
  };
}
