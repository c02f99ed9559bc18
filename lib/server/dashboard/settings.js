// The form that saves the user's changes to one camera.

import { ask, changeOverrides, overridesPath } from './api.js';
import { button, html, panel, setText } from './dom.js';
import { askForToken } from './sign_in.js';
import { messageOf } from './wording.js';
import { formatDistances, formatZones } from './zone_editor.js';

/** @typedef {import('./city.js').City} City */
/** @typedef {import('./zone_editor.js').ZoneEditor} ZoneEditor */

/**
 * @param {Zone} zone One of four corners.
 * @param {ZoneEditor} editor
 */
function distanceFields(zone, editor) {
  const inputs = zone.corners.map((_, side) => html('input', {
    type: 'number', min: 0.1, max: 10000, step: 'any', placeholder: side + 1,
    value: (zone.distances || [])[side] || '', 'aria-label': `Side ${side + 1} in metres`,
  }));
  const node = html('div', { class: 'distances' },
    html('small', {}, 'For speeds: the metres along each side'), ...inputs);
  node.oninput = () => {
    zone.distances = inputs.map(input => input.value);
    for (const input of inputs) input.required = zone.distances.some(Boolean);
    editor.changed = true;
  };
  return node;
}

/** @param {ZoneEditor} editor */
function zoneFields(editor) {
  const list = html('ul', { class: 'zone-list' });
  const draw = button('', () => editor.draft ? editor.finish() : editor.begin());
  const accept = button('', () => editor.accept());
  const hint = html('small', { 'aria-live': 'polite' });
  editor.onchange = () => {
    list.replaceChildren(...editor.zones.map(zone => {
      const name = html('input', {
        value: zone.name, required: true, pattern: '[^;]+', 'aria-label': 'Name of the zone',
      });
      name.oninput = () => {
        zone.name = name.value;
        editor.changed = true;
        editor.draw();
      };
      return html('li', {}, name, button('Remove', () => editor.remove(zone)),
        ...zone.corners.length === 4 ? [distanceFields(zone, editor)] : []);
    }));
    accept.hidden = editor.offered.length === 0;
    setText(accept, `Use the carriageways that were found: ${
      editor.offered.map(({ name }) => name).join(', ')}`);
    setText(draw, editor.draft ? 'Finish the zone' : 'Draw a zone');
    setText(hint, editor.draft ?
      'Click each corner in the picture, and the first one again to finish. By keyboard: arrows ' +
      'move, Space sets a corner, Enter finishes, Escape gives up.' :
      'Each zone, such as one carriageway, gets a score of its own. Corners can be dragged.');
  };
  editor.announce();
  return html('fieldset', {}, html('legend', {}, 'Zones'), list, accept, draw, hint);
}

/**
 * @param {string} label
 * @param {number} usual
 * @param {() => number | null} rawScore
 */
function scaleField(label, usual, rawScore) {
  const input = html('input', { type: 'number', min: 0, max: 1, step: 'any', placeholder: usual });
  const take = button('As it is now', () => {
    const score = rawScore();
    if (score !== null) input.value = score.toFixed(2);
  }, { 'aria-label': `${label} the score that it has now` });
  return {
    input,
    node: html('div', { class: 'row' }, html('label', {}, label, input), take),
    value: () => input.value === '' ? null : input.valueAsNumber,
  };
}

/**
 * @param {City} city
 * @param {string} id
 * @param {ZoneEditor} editor
 */
export function cameraSettings(city, id, editor) {
  /** @type {Overrides} */
  let saved = {};
  // The score as it was before the saved scale was applied to it.
  const rawScore = () => {
    const camera = city.cameras.get(id);
    if (!camera || camera.lead.value === null) return null;
    const { 'clear-at': clear = 0, 'jam-at': jam = 1 } = saved;
    return Number(clear) + camera.lead.value * (Number(jam) - Number(clear));
  };
  const name = html('input', { placeholder: 'As in the catalogue' });
  const clear = scaleField('Clear at', 0, rawScore);
  const jam = scaleField('Jammed at', 1, rawScore);
  const outcome = html('p', { role: 'status' });
  const toggle = button('Disable camera', () => {
    const enable = saved.enabled === false;
    save({ enabled: enable ? null : false }, enable ? 'Enabled.' : 'Disabled.');
  }, { class: 'danger' });
  const fields = html('fieldset', {},
    html('label', {}, 'Name', name),
    zoneFields(editor),
    html('fieldset', {}, html('legend', {}, 'Scale'), clear.node, jam.node,
      html('small', {}, 'If this camera scores too high or too low, these two become 0 and 1.')),
    html('div', { class: 'row' }, html('button', { class: 'primary' }, 'Save'), toggle));
  const form = html('form', { class: 'settings' }, fields, outcome);
  const noFile = html('p', { class: 'empty' }, 'To draw zones, correct the scale or disable a ' +
    'camera, start the server with a file for your changes: set overrides to the same file on ' +
    'ldvcamsrc and ldvserversink.');
  const locked = html('p', { class: 'empty' }, 'Changes need the server’s token. ',
    button('Enter the token', askForToken));

  /**
   * @param {Promise<Overrides>} answer
   * @param {string} done
   */
  async function take(answer, done) {
    setText(outcome, '');
    try {
      saved = await answer;
      setText(toggle, saved.enabled === false ? 'Enable camera' : 'Disable camera');
      outcome.className = 'done';
      setText(outcome, done);
      return true;
    } catch (error) {
      outcome.className = 'problem';
      setText(outcome, messageOf(error));
      return false;
    }
  }

  /**
   * @param {Overrides} changes
   * @param {string} done
   */
  function save(changes, done) {
    return take(changeOverrides(id, changes), done);
  }

  form.onsubmit = event => {
    event.preventDefault();
    editor.finish();
    save({
      name: name.value.trim() || null,
      'clear-at': clear.value(),
      'jam-at': jam.value(),
      ...editor.changed ? {
        zones: formatZones(editor.zones) || null,
        distances: formatDistances(editor.zones) || null,
      } : {},
    }, 'Saved.');
  };

  // Saving before the form is filled would wipe what the file holds.
  fields.disabled = true;
  take(ask(overridesPath(id)), '').then(loaded => {
    const { name: savedName = '', 'clear-at': clearAt = '', 'jam-at': jamAt = '' } = saved;
    [name.value, clear.input.value, jam.input.value] = [savedName, clearAt, jamAt].map(String);
    fields.disabled = !loaded;
  });

  return {
    node: panel('Settings', form, noFile, locked),
    isDisabled: () => saved.enabled === false,
    update() {
      const { overrides, 'may-change': mayChange } = city.about;
      noFile.hidden = overrides;
      locked.hidden = !overrides || mayChange;
      editor.editable = overrides && mayChange;
      form.hidden = !editor.editable;
    },
  };
}
