// What the pages of history share: their address, their controls, and their way of loading.

import { withToken } from './api.js';
import { html, setText } from './dom.js';
import { messageOf } from './wording.js';
import { DAY, OWN_ZONE, ZoneClock } from './zone_clock.js';

/** @typedef {import('./city.js').City} City */
/** @typedef {Record<string, string | number | undefined>} Query Empty ones are left out. */

const RANGES = { 1: 'Last 24 hours', 7: 'Last 7 days', 30: 'Last 30 days', 365: 'Last year' };
// No clock can show a time beyond this.
const LAST_TIME = 2e11;

/**
 * @param {string} path
 * @param {Query} query
 */
export function address(path, query) {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== '');
  return `${path}?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}`;
}

/** What a page has been asked to show. It is all in the address, so that it can be shared. */
export class Choice {
  /**
   * @param {City} city
   * @param {URLSearchParams} query
   */
  constructor(city, query) {
    this.city = city;
    this.query = query;
    this.clock = new ZoneClock(query.get('timezone') || city.about.timezone);
    this.now = city.now || Date.now() / 1000;
  }

  /** @param {string} name */
  number(name) {
    const number = parseFloat(this.query.get(name) || '');
    return Math.abs(number) < LAST_TIME ? number : undefined;
  }

  /**
   * @param {number} [otherwise] So many days, if no time is chosen.
   * @returns {{days?: number, since?: number, until?: number}}
   */
  range(otherwise) {
    const [since, until] = [this.number('since'), this.number('until')];
    if (since !== undefined || until !== undefined) return { since, until };
    const days = Math.min(this.number('days') || 0, 36500) || otherwise;
    return { days, since: days && Math.floor(this.now - days * DAY) };
  }

  /**
   * Another page of history, in the same timezone.
   * @param {string} page
   * @param {Query} [query]
   */
  link(page, query = {}) {
    return address(`#/history${page}`, { ...query, timezone: this.query.get('timezone') || '' });
  }

  /** @param {Query} changes */
  change(changes) {
    location.hash = address(location.hash.split('?')[0],
      { ...Object.fromEntries(this.query), ...changes });
  }
}

/**
 * @param {string} title
 * @param {string[][]} options Values and words.
 * @param {string} chosen
 * @param {(value: string) => void} onChange
 */
function menu(title, options, chosen, onChange) {
  const select = html('select', {}, ...options.map(([value, words]) =>
    html('option', { value, selected: value === chosen }, words)));
  select.onchange = () => onChange(select.value);
  return html('label', {}, title, select);
}

/** @param {Choice} choice */
export function zoneMenu(choice) {
  const { zone } = choice.clock;
  /** @type {string[]} */
  const all = /** @type {any} */ (Intl).supportedValuesOf('timeZone');
  const zones = new Set([zone, new ZoneClock(choice.city.about.timezone).zone, OWN_ZONE, 'UTC',
    ...all]);
  return menu('Timezone', [...zones].map(name => [name, name]), zone,
    timezone => choice.change({ timezone }));
}

/**
 * @param {Choice} choice
 * @param {number} [otherwise] As for Choice.range().
 */
export function rangeForm(choice, otherwise) {
  const { days, since, until } = choice.range(otherwise);
  const [from, to] = [since, until].map(time => html('input',
    { type: 'datetime-local', value: time === undefined ? '' : choice.clock.face(time) }));
  const isOpen = since === undefined && until === undefined;
  const options = Object.entries(RANGES);
  if (!otherwise) options.unshift(['0', 'All the time']);
  if (!isOpen && !(String(days) in RANGES)) options.unshift(['', 'As chosen']);
  const form = html('form', { class: 'range' },
    menu('Show', options, isOpen ? '0' : String(days ?? ''),
      value => choice.change({ days: value, since: undefined, until: undefined })),
    zoneMenu(choice), html('label', {}, 'From', from), html('label', {}, 'To', to),
    html('button', {}, 'Apply'));
  to.oninput = from.oninput = () => to.setCustomValidity(
    to.value && to.value <= from.value ? '"To" must be later than "From".' : '');
  form.onsubmit = event => {
    event.preventDefault();
    const [first, last] = [from, to].map(({ value }) => value && choice.clock.timeOf(value));
    choice.change({ days: undefined, since: first, until: last });
  };
  return form;
}

/**
 * @param {string} file
 * @param {string} route
 * @param {Query} query
 */
export function csvLink(file, route, query) {
  const href = withToken(address(route, { ...query, format: 'csv' }));
  return html('a', { class: 'button', href, download: file }, 'Download CSV');
}

/**
 * Runs `load` from a page's update(), and again after a failure, which it shows.
 * @param {() => Promise<void>} load
 * @param {number} [everyMs] And again after so long.
 */
export function loader(load, everyMs = Infinity) {
  const node = html('p', { class: 'empty', role: 'status' }, 'Loading…');
  let due = 0;
  async function update() {
    if (performance.now() < due) return;
    due = Infinity;
    const problem = await load().then(() => '', messageOf);
    due = performance.now() + (problem ? 3000 : everyMs);
    node.className = problem ? 'problem' : 'empty';
    setText(node, problem);
  }
  return { node, update };
}

/**
 * A camera's name, and the zone if the source is one.
 * @param {{source: string, name: string | null}} place
 */
export function placeName({ source, name }) {
  const zone = source.includes('/') ? source.slice(source.lastIndexOf('/') + 1) : '';
  return name && zone ? `${name} · ${zone}` : name || source;
}
