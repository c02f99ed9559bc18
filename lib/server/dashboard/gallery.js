// The page of all cameras, as pictures that can be searched.

import { keepAsking } from './api.js';
import { cameraCard } from './cards.js';
import { byName } from './city.js';
import { button, html, liveList, setText } from './dom.js';
import { isDisabled } from './overrides.js';
import { STATES } from './states.js';
import { counted } from './wording.js';

const PAGE = 48;

/**
 * It gives no readings, so only the overrides know of it.
 * @param {string} id
 * @param {string} name
 * @returns {Camera}
 */
function disabledCamera(id, name) {
  const lead = {
    source: id, time: 0, value: null, status: 'disabled', since: 0, 'silent-at': 0, picture: null,
  };
  return { id, name, position: null, sources: [], lead, state: STATES.disabled };
}

/**
 * @param {import('./city.js').City} city
 * @param {URLSearchParams} query
 * @returns {Page}
 */
export function galleryPage(city, query) {
  const search = html('input', {
    type: 'search', placeholder: 'Search by name', 'aria-label': 'Search by name',
  });
  const state = html('select', { 'aria-label': 'State' }, new Option('Any state', ''),
    ...Object.values(STATES).map(({ word, id }) => new Option(word, id)));
  const order = html('select', { 'aria-label': 'Order' },
    new Option('By name', ''), new Option('Most congested first', 'worst'));
  const controls = Object.entries({ search, state, order });
  const count = html('span', { class: 'muted' });
  const grid = html('div', { class: 'grid' });
  const showCards = liveList(grid, camera => camera.id, cameraCard);
  let limit = PAGE;
  const more = button('Show more', () => {
    limit += PAGE;
    update();
  });
  /** @type {Camera[]} Sorting the last order again is quick, as it is nearly right. */
  let sorted = [];
  /** @type {Camera[]} */
  let disabled = [];
  // The health page tells why it fails, if it does.
  const tunings = keepAsking('api/cameras', (/** @type {{cameras: Tuning[]}} */ { cameras }) => {
    disabled = cameras.filter(isDisabled).map(one => disabledCamera(one.id, city.nameFor(one)));
    update();
  }, () => {});

  function update() {
    tunings.update();
    const all = new Map([...city.ranked, ...disabled].map(camera => [camera.id, camera]));
    const known = new Set(sorted.map(camera => camera.id));
    sorted = sorted.flatMap(({ id }) => all.get(id) || [])
      .concat([...all.values()].filter(({ id }) => !known.has(id))).sort(byName);
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const found = (order.value ? [...all.values()] : sorted).filter(camera =>
      (!state.value || camera.state.id === state.value) &&
      words.every(word => `${camera.name} ${camera.id}`.toLowerCase().includes(word)));
    showCards(found.slice(0, limit));
    more.hidden = found.length <= limit;
    setText(count, counted(found.length, 'camera'));
  }

  for (const [name, control] of controls) {
    control.value = query.get(name) || '';
    control.oninput = () => {
      const chosen = controls.map(([key, { value }]) => [key, value]).filter(([, value]) => value);
      history.replaceState(null, '', `#/cameras?${new URLSearchParams(chosen)}`);
      limit = PAGE;
      update();
    };
  }
  return {
    title: 'Cameras',
    node: html('div', { class: 'page' },
      html('div', { class: 'heading' }, html('h1', {}, 'Cameras'), count,
        html('div', { class: 'tools' }, search, state, order)),
      grid, more),
    update,
  };
}
