// The page of one camera: its picture, the road that was found, its recent values, its settings.

import { ask, sourcePath } from './api.js';
import { badge, picture, valueOf } from './cards.js';
import { html, liveList, panel, setText } from './dom.js';
import { historyChart } from './history_chart.js';
import { jamAge } from './jam_age.js';
import { isDisabled, muteEndOf, settingsOf } from './overrides.js';
import { cameraSettings } from './settings.js';
import { STATES, adviceFor, faultOf, stateOf } from './states.js';
import { countsOf, trafficFields } from './traffic.js';
import { formatDuration, formatTime, messageOf } from './wording.js';
import { ZoneEditor } from './zone_editor.js';

const MAX_LINES = 8;
const ROAD_COLOUR = [56, 189, 248];
const ROAD_OPACITY = 0.45;
// The page shows these in other ways than in its list of attributes.
const SHOWN = ['source', 'time', 'value', 'status', 'since', 'picture', 'level', 'name', 'detail',
  'jammed-since', 'camera', 'zone', 'topic', 'silent-at', 'mute-until'];

/** @typedef {import('./city.js').City} City */

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Road} road
 */
function paintRoad(canvas, { width, cells }) {
  const image = new ImageData(width, Math.floor(cells.length / width));
  for (let i = 0; i < width * image.height; ++i) {
    image.data.set([...ROAD_COLOUR, cells[i] * ROAD_OPACITY], 4 * i);
  }
  Object.assign(canvas, { width, height: image.height });
  /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d')).putImageData(image, 0, 0);
}

/**
 * @param {City} city
 * @param {string} id The camera's.
 * @returns {Part<Source>}
 */
function scoreLine(city, id) {
  const state = badge(false);
  const [zone, value, why] = [html('strong'), html('span', { class: 'value' }), html('small')];
  const advice = html('small');
  const age = jamAge();
  return {
    node: html('li', {}, value, state.node, age.node, zone, why, advice),
    show(lead) {
      const own = { lead, state: stateOf(lead, city.now) };
      const fault = faultOf(lead, city.now);
      state.show(own);
      age.show(own);
      setText(value, valueOf(own));
      setText(zone, lead.source.slice(id.length + 1));
      setText(why, own.state.rank >= STATES.ok.rank ? countsOf(lead) :
        `${fault.detail && `${messageOf(fault.detail).replace(/\.$/, '')}. `}${
          own.state.word} since ${formatTime(fault.since)}.`);
      setText(advice, own.state === STATES.failing ? adviceFor(fault) : '');
    },
  };
}

/**
 * @param {[string, string]} first
 * @returns {Part<[string, string]>}
 */
function factLine([name]) {
  const value = html('dd');
  return {
    node: html('div', {}, html('dt', {}, name), value),
    show: ([, text]) => setText(value, text),
  };
}

/**
 * @param {City} city
 * @param {Camera} camera
 * @param {Tuning} tuning
 * @returns {[string, string][]}
 */
function factsOf(city, { id, lead }, tuning) {
  // A reading tells of a mute only from the next poll on.
  const muteEnd = muteEndOf({ ...tuning.listed ? {} : lead, ...settingsOf(tuning) });
  const shown = [...SHOWN, ...trafficFields(lead)];
  const attributes = Object.entries(lead)
    .filter(([name, value]) => value !== null && !shown.includes(name));
  return Object.entries({
    'last reading': `${formatDuration(city.now - lead.time)} ago`,
    ...muteEnd > city.date ? { 'muted until': formatTime(muteEnd) } : {},
    id,
    ...Object.fromEntries(attributes),
  }).map(([name, value]) => [name, String(value)]);
}

/**
 * @param {City} city
 * @param {string} id
 * @returns {Page}
 */
export function cameraPage(city, id) {
  const title = html('h1', {}, id);
  const past = html('a', { href: `#/history/cameras/${encodeURIComponent(id)}` },
    'History of this camera');
  const image = picture(0);
  const road = html('canvas', { class: 'road', hidden: true });
  const editor = new ZoneEditor();
  const showRoad = html('input', { type: 'checkbox', checked: true });
  const roadSwitch = html('label', { class: 'check', hidden: true }, showRoad,
    'Tint the road that was found');
  const taken = html('span', { class: 'muted' });
  const photo = html('figure', { class: 'panel photo' },
    html('div', { class: 'stack' }, image.node, road, editor.node),
    html('figcaption', {}, roadSwitch, taken));
  const chart = historyChart();
  const recent = panel('Recent values', chart.node);
  recent.classList.add('recent');
  const scores = html('ul', { class: 'scores' });
  const showScores = liveList(scores, source => source.source, () => scoreLine(city, id));
  const facts = html('dl');
  const showFacts = liveList(facts, ([name]) => name, factLine);
  const absent = html('p', { class: 'empty' });
  const settings = cameraSettings(city, id, editor, update);
  /** @type {string | undefined} */
  let zonesInForce;
  let loaded = '';
  let loading = false;
  let closed = false;
  image.node.addEventListener('load', () =>
    photo.style.setProperty('--shape', String(image.node.naturalWidth / image.node.naturalHeight)));
  showRoad.onchange = () => road.classList.toggle('off', !showRoad.checked);

  /** @param {Source[]} sources */
  async function loadDetails(sources) {
    const wanted = JSON.stringify(sources.map(({ source, time }) => [source, time]));
    if (loading || wanted === loaded) return;
    loading = true;
    /** @type {SourceDetail[] | null} After a failure, the next poll tries again. */
    const details = await Promise.all(sources.map(({ source }) => ask(sourcePath(source))))
      .catch(() => null);
    loading = false;
    if (!details || closed) return;
    loaded = wanted;
    chart.show(details);
    const [{ zones, road: found }] = details;
    zonesInForce = zones;
    editor.offer(found && found.carriageways || '');
    road.hidden = roadSwitch.hidden = !found;
    if (found) paintRoad(road, found);
  }

  function update() {
    if (closed) return;
    const camera = city.cameras.get(id);
    setText(title, city.nameFor(settings.tuning));
    settings.update(zonesInForce);
    absent.hidden = camera !== undefined;
    setText(absent, isDisabled(settings.tuning) ?
      'This camera is disabled.' : 'Waiting for a reading from this camera.');
    showScores(camera ? camera.sources : []);
    showFacts(camera ? factsOf(city, camera, settings.tuning) : []);
    photo.classList.toggle('stale', !camera || camera.state === STATES.failing);
    recent.hidden = !camera && !loaded;
    if (!camera) {
      photo.hidden = !image.node.src;
      return;
    }
    image.node.alt = `The newest picture from ${camera.name}`;
    image.show(camera.lead);
    photo.hidden = camera.lead.picture === null;
    // A picture that gave no reading was a repeat.
    setText(taken, formatTime(Math.min(camera.lead.picture || 0, camera.lead.time)));
    loadDetails(camera.sources.slice(0, MAX_LINES));
  }

  return {
    get title() { return title.textContent || id; },
    node: html('div', { class: 'page' }, html('div', { class: 'heading' }, title, past),
      html('div', { class: 'columns camera' },
        html('div', {}, photo, recent),
        html('div', {}, panel('Now', scores, absent, facts), settings.node))),
    update,
    close() {
      closed = true;
      chart.close();
    },
  };
}
