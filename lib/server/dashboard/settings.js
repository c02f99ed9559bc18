// The form that saves the user's changes to one camera.

import { keepAsking } from './api.js';
import { button, html, panel, setText } from './dom.js';
import { changeOverrides, isDisabled, muteEndOf, settingsOf, unmuting } from './overrides.js';
import { askForToken } from './sign_in.js';
import { formatDuration, formatTime, messageOf } from './wording.js';
import { formatDistances, formatZones, parseZones } from './zone_editor.js';
import { zoneFields } from './zone_fields.js';

const MUTES = { '1 hour': 1, '4 hours': 4, '1 day': 24, '1 week': 168, '30 days': 720 };
// A reading this soon after a save may be of a poll that began before it.
const SAVE_LAG = 2;

/** @typedef {import('./city.js').City} City */
/** @typedef {import('./zone_editor.js').ZoneEditor} ZoneEditor */

/**
 * The server's refusal, in the words of this form.
 * @param {unknown} error
 */
function complaintOf(error) {
  const message = messageOf(error);
  const [, zone, cause] = /^(?:Zones|Distances): "(.*):[^:]*" (.*?)\. Write /.exec(message) || [];
  if (cause) return `The zone “${zone}” ${cause.replace('is for a zone that', 'has metres, but')}.`;
  if (!/^(The body has a c|C)lear-at /.test(message)) return message;
  return message.replace(/^The body .*/, 'Clear-at must be below jam-at.')
    .replace('Clear-at', '“Clear at”').replace('jam-at', '“Jammed at”');
}

/**
 * An input that follows what is saved until the user changes it.
 * @param {string} key
 * @param {string} label
 * @param {string | number} usual What holds if neither the user nor the catalogue sets it.
 */
function settingField(key, label, usual) {
  const isNumber = typeof usual === 'number';
  const input = html('input', isNumber ? { type: 'number', min: 0, max: 1, step: 'any' } : {});
  let saved = '';
  return {
    label,
    input,
    node: html('label', {}, label, input),
    /** @param {Tuning} tuning */
    show({ listed = {}, overrides }) {
      const { [key]: now = '' } = overrides;
      const { [key]: otherwise = usual } = listed;
      if (input.value === saved && String(now) !== saved) input.value = String(now);
      saved = String(now);
      input.placeholder = String(otherwise);
    },
    /** @returns {Overrides} */
    changes() {
      const text = input.value.trim();
      return input.value === saved ? {} : { [key]: text ? isNumber ? Number(text) : text : null };
    },
    /** @param {string} text What it held when it was saved. */
    settle(text) {
      saved = text;
    },
  };
}

/**
 * The highest among its zones, before the camera's scale. Null if it has none.
 * @param {Camera | undefined} camera
 */
function unscaledScoreOf(camera) {
  const scores = (camera ? camera.sources : []).filter(({ value }) => value !== null)
    .map(({ value, unscaled = value, 'ldv.unscaled': score = unscaled }) => Number(score));
  return scores.length > 0 ? Math.max(...scores) : null;
}

/**
 * Zones and their distances come together, from the first of these that has any.
 * @param {Overrides[]} layers
 */
function markingOf(...layers) {
  const { zones = '' } = layers.find(layer => layer.zones) || {};
  const { distances = '' } = layers.find(layer => layer.zones || layer.distances) || {};
  return { zones: String(zones), distances: String(distances) };
}

/**
 * @param {City} city
 * @param {string} id
 * @param {ZoneEditor} editor
 * @param {() => void} onchange Called when `tuning` has been fetched.
 */
export function cameraSettings(city, id, editor, onchange) {
  /** @type {Tuning} */
  let tuning = { id, overrides: {} };
  let savedAt = -Infinity;
  const { properties: sensor = {} } =
    city.about.upstream.find(({ element }) => element === 'ldvcongestion') || {};

  const name = settingField('name', 'Name', 'As in the catalogue');
  const scale = [settingField('clear-at', 'Clear at', 0), settingField('jam-at', 'Jammed at', 1)];
  const inputs = [name, ...scale];
  const scaleRows = scale.map(({ label, input, node }) => html('div', { class: 'row' }, node,
    button('As it is now', () => {
      const score = unscaledScoreOf(city.cameras.get(id));
      if (score === null) report('problem', 'The camera has no score now.');
      else input.value = score.toFixed(2);
    }, { 'aria-label': `${label} the score that it has now` })));
  const hours = html('select', {},
    ...Object.entries(MUTES).map(([words, count]) => new Option(words, String(count))));
  const mute = button('Mute', () =>
    save({ 'mute-until': Math.round(city.date + 3600 * Number(hours.value)) }, 'Muted.'));
  const unmute = button('Unmute', () => save(unmuting(tuning, city.date), 'Unmuted.'));
  const muted = html('p', { class: 'notice' }, html('span'), unmute);
  const disable =
    button('Disable camera', () => save({ enabled: false }, 'Disabled.'), { class: 'danger' });
  const disabled = html('p', { class: 'notice' }, html('span', {}, 'It is not being polled.'),
    button('Enable camera', () => save({ enabled: null }, 'Enabled.')));
  const outcome = html('p', { role: 'status' });
  const pending = html('small', { class: 'pending' });
  const unloaded = html('p', { class: 'problem', role: 'alert' });
  // Until it is filled, the editor would save its zones in place of those that there are.
  const fields = html('fieldset', { disabled: true },
    name.node,
    zoneFields(editor),
    html('fieldset', {}, html('legend', {}, 'Scale'), ...scaleRows,
      html('small', {}, 'If this camera scores too high or too low, these two become 0 and 1.')),
    html('div', { class: 'row' }, html('button', { class: 'primary' }, 'Save'), disable),
    disabled, outcome, pending,
    html('fieldset', {}, html('legend', {}, 'Alerts'),
      html('div', { class: 'row' }, html('label', {}, 'Mute for', hours), mute), muted));
  const form = html('form', { class: 'settings' }, unloaded, fields);
  const noFile = html('p', { class: 'empty' }, 'To draw zones, correct the scale, or mute or ' +
    'disable a camera, start the server with a file for your changes: set overrides to the same ' +
    'file on ldvcamsrc and ldvserversink.');
  const locked = city.about['has-token'] ?
    html('p', { class: 'empty' }, 'Changes need the server’s token. ',
      button('Enter the token', askForToken)) :
    html('p', { class: 'empty' }, 'A public server takes changes only if it has a token.');
  editor.editable = city.about.overrides && city.about['may-change'];
  form.hidden = !editor.editable;
  noFile.hidden = city.about.overrides;
  locked.hidden = !city.about.overrides || city.about['may-change'];

  const copy = keepAsking(`api/cameras?id=${encodeURIComponent(id)}`, answer => {
    [tuning] = answer.cameras;
    for (const input of inputs) input.show(tuning);
    const { zones, distances } = markingOf(tuning.overrides, tuning.listed || {}, sensor);
    editor.load(zones, distances);
    fields.disabled = false;
    setText(unloaded, '');
    onchange();
  }, error => setText(unloaded, messageOf(error)));

  /**
   * @param {'done' | 'problem'} kind
   * @param {string} text
   */
  function report(kind, text) {
    outcome.className = kind;
    setText(outcome, text);
  }

  /**
   * @param {Overrides} changes
   * @param {string} done
   * @param {() => void} [settle] Called once they are saved.
   */
  async function save(changes, done, settle = () => {}) {
    try {
      await changeOverrides(id, changes);
    } catch (error) {
      report('problem', `Not saved. ${complaintOf(error)}`);
      return;
    }
    settle();
    savedAt = city.now;
    await copy.load();
    report('done', done);
  }

  /** @returns {Overrides} */
  function zoneChanges() {
    if (!editor.changed) return {};
    const hasOthers = parseZones(markingOf(tuning.listed || {}, sensor).zones).length > 0;
    return {
      zones: formatZones(editor.zones) || (hasOthers ? 'none' : null),
      distances: formatDistances(editor.zones) || null,
    };
  }

  form.onsubmit = event => {
    event.preventDefault();
    editor.finish();
    const [texts, zones] = [inputs.map(({ input }) => input.value), zoneChanges()];
    const changes = Object.assign({}, zones, ...inputs.map(input => input.changes()));
    const isEmpty = Object.keys(changes).length === 0;
    report('done', isEmpty ? 'Nothing has been changed.' : '');
    if (isEmpty) return;
    save(changes, 'Saved.', () => {
      inputs.forEach((input, i) => input.settle(texts[i]));
      if (JSON.stringify(zoneChanges()) === JSON.stringify(zones)) editor.changed = false;
    });
  };

  /**
   * @param {Camera | undefined} camera
   * @param {string | undefined} zonesInForce
   */
  function showPending(camera, zonesInForce) {
    const { zones = '', interval } = settingsOf(tuning);
    const waits = (camera ? camera.lead.time : 0) < savedAt + SAVE_LAG ||
      !fields.disabled && zonesInForce !== undefined && zonesInForce !== zones;
    const rhythm = interval ? ` It is polled every ${formatDuration(Number(interval))}.` : '';
    setText(pending, waits && !isDisabled(tuning) ?
      `What is saved takes effect with the camera’s next new picture.${rhythm}` : '');
  }

  return {
    node: panel('Settings', form, noFile, locked),
    get tuning() { return tuning; },
    /** @param {string | undefined} zonesInForce Unless they are not known. */
    update(zonesInForce) {
      copy.update();
      const muteEnd = muteEndOf(settingsOf(tuning));
      muted.hidden = muteEnd <= city.date;
      setText(muted.children[0], `Muted until ${formatTime(muteEnd)}.`);
      disable.disabled = isDisabled(tuning);
      disabled.hidden = !isDisabled(tuning);
      showPending(city.cameras.get(id), zonesInForce);
    },
  };
}
