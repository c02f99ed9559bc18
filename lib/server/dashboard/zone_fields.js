// The part of a camera's settings that lists its zones.

import { button, html, setText } from './dom.js';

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
export function zoneFields(editor) {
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
