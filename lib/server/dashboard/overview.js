// The first page: the map or the pictures, and the two live lists.

import { followView } from './api.js';
import { badge, cameraCard, picture, symbol } from './cards.js';
import { byName, cameraIdOf, linkTo, nameOf } from './city.js';
import { html, liveList, panel, setText } from './dom.js';
import { jamAge } from './jam_age.js';
import { CameraMap } from './map.js';
import { STATES, stateOf } from './states.js';
import { counted, formatCount, formatValue, messageOf } from './wording.js';

const MOST_CONGESTED = 6;
const BUILDING_UP = 4;
const PICTURES = 12;
// A smaller rise is the noise between one picture and the next.
const LEAST_RISE = 0.05;
// Most of those that rise may be clear roads, or have just failed.
const RISING_ROWS = 200;

/** @typedef {import('./city.js').City} City */
/** @typedef {{state: State, lead: Source, figure: string}} Entry */

/**
 * @param {Entry} first
 * @returns {Part<Entry>}
 */
function listEntry(first) {
  const image = picture();
  const state = badge(false);
  const name = html('strong', { class: 'name' });
  const figure = html('span', { class: 'value' });
  const age = jamAge();
  return {
    node: html('li', {}, html('a', { href: linkTo(cameraIdOf(first.lead)) },
      image.node, html('span', { class: 'about' }, name, state.node),
      html('span', { class: 'figures' }, figure, age.node))),
    show(entry) {
      image.show(entry.lead);
      state.show(entry);
      age.show(entry);
      setText(name, nameOf(entry.lead));
      setText(figure, entry.figure);
    },
  };
}

/**
 * A value that is off the scale of congestion is something else, such as a speed.
 * @param {City} city
 */
function isCongestion(city) {
  return city.inState(STATES.ok).every(({ lead }) => Math.abs(Number(lead.value) - 0.5) <= 0.5);
}

/**
 * @param {City} city
 * @param {string} title
 * @param {string} plainTitle For values of another kind.
 */
function ranking(city, title, plainTitle) {
  const list = html('ol', { class: 'ranking' });
  const empty = html('p', { class: 'empty' });
  const showEntries = liveList(list, entry => entry.lead.source, listEntry);
  const node = panel(title, list, empty);
  return {
    node,
    /**
     * @param {Entry[]} entries
     * @param {string} otherwise
     */
    show(entries, otherwise) {
      const heading = isCongestion(city) ? title : plainTitle;
      node.setAttribute('aria-label', heading);
      setText(node.children[0], heading);
      showEntries(entries);
      empty.hidden = entries.length > 0;
      setText(empty, otherwise);
    },
  };
}

/**
 * The counts by state, which are also the map's legend.
 * @param {City} city
 */
function tally(city) {
  const node = html('div', { class: 'tally' });
  const show = liveList(node, state => state.id, (/** @type {State} */ state) => {
    const mark = symbol();
    const count = html('b');
    const href = state === STATES.failing ? '#/health' : `#/cameras?state=${state.id}`;
    mark.show(state);
    return {
      node: html('a', { href, 'data-state': state.id }, mark.node, count,
        html('span', {}, state.word)),
      show: () => setText(count, formatCount(city.inState(state).length)),
    };
  });
  const update = () => {
    const isTraffic = city.inState(STATES.ok).length === 0;
    show(Object.values(STATES).filter(state => state === STATES.failing ||
      isTraffic && state.rank >= STATES.low.rank || city.inState(state).length > 0));
  };
  return { node, update };
}

/**
 * The map, or pictures if no camera has a position.
 * @param {City} city
 */
function scene(city) {
  const mapNode = html('div', { class: 'map', role: 'region', 'aria-label': 'Map', hidden: true });
  const grid = html('div', { class: 'grid' });
  const showCards = liveList(grid, camera => camera.id, cameraCard);
  const waiting = html('p', { class: 'empty' }, 'Waiting for the first reading.');
  const rest = html('a', { class: 'rest', href: '#/cameras' });
  /** @type {CameraMap | null} */
  let map = null;
  return {
    node: html('div', { class: 'scene' }, mapNode, grid, waiting, rest),
    update() {
      const all = city.ranked;
      const placed = all.filter(camera => camera.position);
      const pictured = placed.length > 0 ? [] : all.slice(0, PICTURES).sort(byName);
      const others = all.length - placed.length - pictured.length;
      mapNode.hidden = placed.length === 0;
      grid.hidden = pictured.length === 0;
      waiting.hidden = all.length > 0;
      rest.hidden = others === 0;
      setText(rest, placed.length > 0 ?
        `${counted(others, 'camera')} with no position` : `${formatCount(others)} more`);
      showCards(pictured);
      grid.style.setProperty('--columns', String(Math.ceil(Math.sqrt(pictured.length))));
      if (placed.length === 0) return;
      map = map || new CameraMap(mapNode, city.about);
      map.show(placed);
    },
    close: () => map && map.close(),
  };
}

/**
 * @param {City} city
 * @returns {Page}
 */
export function overviewPage(city) {
  const counts = tally(city);
  const view = scene(city);
  const congested = ranking(city, 'Most congested', 'Highest');
  const building = ranking(city, 'Building up', 'Rising');
  /** @type {Row[]} */
  let rising = [];
  let problem = '';

  // From the same copy as the map, so that the two never disagree.
  function showCongested() {
    const scored = city.ranked.filter(camera => camera.state.rank >= STATES.ok.rank);
    congested.show(scored.filter(camera => camera.state !== STATES.low).slice(0, MOST_CONGESTED)
      .map(({ state, lead }) => ({ state, lead, figure: formatValue(lead.value) })),
    scored.length > 0 ? 'Traffic flows at every working camera.' : 'No camera has a score yet.');
  }

  function showBuilding() {
    building.show(rising.flatMap(row => {
      const lead = city.sources.get(row.source);
      const state = lead ? stateOf(lead, city.now) : STATES.failing;
      // On a clear road, a rise is only a few more vehicles passing.
      if (!lead || state.rank < STATES.ok.rank || state === STATES.low) return [];
      return [{ state, lead, figure: `+${formatValue(row.value)}` }];
    }).slice(0, BUILDING_UP), problem || 'Nothing is building up.');
  }

  const ttl = Math.min(1800, city.about['max-ttl']);
  const stop = followView(
    new URLSearchParams(`ttl=${ttl}&f1=trend:3&f2=above:${LEAST_RISE}&f2=top:${RISING_ROWS}`),
    rows => {
      [rising, problem] = [rows, ''];
      showBuilding();
    },
    refusal => {
      [rising, problem] = [[], messageOf(refusal)];
      showBuilding();
    });

  return {
    title: 'Overview',
    node: html('div', { class: 'overview' }, html('h1', { class: 'unseen' }, 'Overview'),
      counts.node, html('div', { class: 'lists' }, congested.node, building.node), view.node),
    update() {
      counts.update();
      view.update();
      showCongested();
      showBuilding();
    },
    close() {
      stop();
      view.close();
    },
  };
}
