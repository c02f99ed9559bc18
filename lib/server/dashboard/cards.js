// The small parts that show a source or a camera on any page.

import { sourcePath, withToken } from './api.js';
import { linkTo } from './city.js';
import { html, setAttributes, setText, svg } from './dom.js';
import { jamAge } from './jam_age.js';
import { STATES, faultOf } from './states.js';
import { congestedWay } from './traffic.js';
import { formatValue } from './wording.js';

// A thumbnail is the whole picture, so a video's is not fetched at every poll.
const THUMBNAIL_MS = 2500;

/** @returns {Part<State>} */
export function symbol() {
  const path = svg('path');
  return {
    node: svg('svg', { class: 'symbol', viewBox: '0 0 16 16', 'aria-hidden': 'true' }, path),
    show: state => setAttributes(path, { d: state.shape, fill: state.colour }),
  };
}

/**
 * A state's symbol and word, and the way that is congested.
 * @param {boolean} [withZone] False where the name of a zone stands beside it.
 * @returns {Part<{state: State, lead: Source}>}
 */
export function badge(withZone = true) {
  const mark = symbol();
  const word = html('span');
  const way = html('span', { class: 'way' });
  const node = html('span', { class: 'badge' }, mark.node, word, way);
  return {
    node,
    show({ state, lead }) {
      mark.show(state);
      node.dataset.state = state.id;
      setText(word, state === STATES.failing ? faultOf(lead, Infinity).cause : state.word);
      const isShown = state !== STATES.failing && (withZone || !lead.zone);
      setText(way, isShown ? congestedWay(lead) : '');
    },
  };
}

/**
 * A source's value, unless it is failing: an old number would pass for a current one.
 * @param {{state: State, lead: Source}} camera
 */
export function valueOf({ state, lead }) {
  return state === STATES.failing ? '' : formatValue(lead.value);
}

/**
 * @param {number} [everyMs]
 * @returns {Part<Source> & {node: HTMLImageElement}}
 */
export function picture(everyMs = THUMBNAIL_MS) {
  const node = html('img', { alt: '', loading: 'lazy', decoding: 'async', draggable: 'false' });
  let askedAt = -Infinity;
  let shown = '';
  node.onload = () => node.classList.add('loaded');
  node.onerror = () => {
    node.classList.remove('loaded');
    shown = '';
  };
  return {
    node,
    show({ source, picture: time }) {
      node.hidden = time === null;
      const path = `${sourcePath(source)}/picture?at=${time}`;
      if (time === null || path === shown || performance.now() - askedAt < everyMs) return;
      askedAt = performance.now();
      shown = path;
      node.src = withToken(path);
    },
  };
}

/** @returns {Part<Camera> & {node: HTMLElement}} */
export function cameraCard() {
  const image = picture();
  const state = badge();
  const name = html('strong', { class: 'name' });
  const value = html('span', { class: 'value' });
  const age = jamAge();
  const frame = html('span', { class: 'frame' }, image.node, age.node);
  const node = html('a', { class: 'card' }, frame, name,
    html('span', { class: 'line' }, state.node, value));
  return {
    node,
    show(camera) {
      setAttributes(node, { href: linkTo(camera.id), 'data-state': camera.state.id });
      frame.classList.toggle('blank', camera.lead.picture === null);
      image.show(camera.lead);
      state.show(camera);
      age.show(camera);
      setText(name, camera.name);
      setText(value, valueOf(camera));
    },
  };
}
