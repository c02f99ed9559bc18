// The page that says which cameras fail, why, and since when.

import { ask, changeOverrides } from './api.js';
import { badge } from './cards.js';
import { linkTo } from './city.js';
import { button, html, liveList, panel, setText, tableHead } from './dom.js';
import { STATES, adviceFor, faultOf } from './states.js';
import { counted, formatCount, formatDuration, formatTime, messageOf } from './wording.js';

const PAGE = 100;

/** @typedef {import('./city.js').City} City */
/** @typedef {{camera: Camera} & ReturnType<faultOf>} Failure */
/** @typedef {[cause: string, count: number]} Tally */

/**
 * @param {City} city
 * @param {Failure} first
 * @returns {Part<Failure>}
 */
function failureRow(city, first) {
  const name = html('a', { href: linkTo(first.camera.id) });
  const state = badge();
  const [why, when] = [html('td'), html('td', { class: 'since' })];
  return {
    node: html('tr', {}, html('td', {}, name), html('td', {}, state.node), why, when),
    show({ camera, detail, since }) {
      setText(name, camera.name);
      state.show(camera);
      setText(why, detail);
      setText(when, `${formatTime(since)} (${formatDuration(city.now - since)})`);
    },
  };
}

/**
 * They give no readings, so only the overrides file knows of them.
 * @param {City} city
 */
function disabledCameras(city) {
  const list = html('ul', { class: 'disabled' });
  const problem = html('p', { class: 'problem', role: 'alert' });
  const node = panel('Disabled', list, problem);
  node.hidden = true;

  /** @param {Promise<unknown>} change */
  async function load(change) {
    try {
      await change;
      /** @type {[string, Overrides][]} */
      const all = Object.entries((await ask('api/overrides')).cameras);
      const disabled = all.filter(([, overrides]) => overrides.enabled === false);
      list.replaceChildren(...disabled.map(([id, { name }]) => html('li', {},
        html('a', { href: linkTo(id) }, String(name || id)),
        button('Enable', () => load(changeOverrides(id, { enabled: null })),
          { disabled: !city.about['may-change'] }))));
      setText(problem, '');
      node.hidden = disabled.length === 0;
    } catch (error) {
      setText(problem, messageOf(error));
      node.hidden = false;
    }
  }
  load(Promise.resolve());
  return node;
}

/**
 * @param {City} city
 * @returns {Page}
 */
export function healthPage(city) {
  const summary = html('span', { class: 'muted' });
  const causes = html('div', { class: 'causes' });
  const rows = html('tbody');
  const showRows = liveList(rows, ({ camera }) => camera.id,
    (/** @type {Failure} */ first) => failureRow(city, first));
  let limit = PAGE;
  let chosen = '';
  const more = button('Show more', () => {
    limit += PAGE;
    update();
  });
  const table = html('table', { class: 'failures' },
    tableHead(['Camera', 'Status', 'Why', 'Since']), rows);
  const empty = html('p', { class: 'empty' }, 'No camera is failing.');

  const showCauses = liveList(causes, first => first[0], (/** @type {Tally} */ [cause]) => {
    const count = html('b');
    const node = button('', () => {
      chosen = chosen === cause ? '' : cause;
      update();
    });
    node.append(html('span', {}, count, ` ${cause}`), html('small', {}, adviceFor(cause)));
    return {
      node,
      show([, number]) {
        setText(count, formatCount(number));
        node.setAttribute('aria-pressed', String(chosen === cause));
      },
    };
  });

  function update() {
    const failures = city.inState(STATES.failing)
      .map(camera => ({ camera, ...faultOf(camera.lead, city.now) }))
      .sort((a, b) => b.since - a.since);
    /** @type {Map<string, number>} */
    const counts = new Map();
    for (const { cause } of failures) counts.set(cause, (counts.get(cause) || 0) + 1);
    if (!counts.has(chosen)) chosen = '';
    showCauses([...counts].sort());
    const listed = failures.filter(({ cause }) => !chosen || cause === chosen);
    showRows(listed.slice(0, limit));
    more.hidden = listed.length <= limit;
    causes.hidden = table.hidden = failures.length === 0;
    empty.hidden = failures.length > 0;
    const total = city.ranked.length;
    const working = total - failures.length;
    setText(summary, `${formatCount(working)} of ${counted(total, 'camera')} working`);
  }

  return {
    title: 'Health',
    node: html('div', { class: 'page' },
      html('div', { class: 'heading' }, html('h1', {}, 'Health'), summary),
      causes, panel('Failing', table, empty, more), disabledCameras(city)),
    update,
  };
}
