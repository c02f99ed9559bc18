// Jams with their pictures, newest first.

import { ask, withToken } from './api.js';
import { button, html, liveList, panel, setAttributes, setText } from './dom.js';
import { formatLength } from './jam_age.js';
import { address, csvLink, loader, placeName } from './past_parts.js';
import { formatValue } from './wording.js';
import { HOUR } from './zone_clock.js';

const STEP = 24;
const FRESH_MS = 5000;

/** @typedef {import('./past_parts.js').Choice} Choice */

/**
 * @param {Choice} choice
 * @param {Jam} first
 * @returns {Part<Jam>}
 */
function jamEntry(choice, first) {
  const { clock } = choice;
  const src = withToken(`api/jams/${encodeURIComponent(first.id)}/picture?`);
  const image = html('img', { src, alt: `The jam at ${placeName(first)}`, loading: 'lazy' });
  const frame = html('a', { class: 'frame', href: src }, image);
  image.onerror = () => frame.replaceWith(html('span', { class: 'frame' }, 'No picture'));
  const name = html('a', { class: 'name' }, placeName(first));
  const [length, when, facts] = [html('b', { class: 'length' }), html('span'), html('small')];
  return {
    node: html('li', {}, frame, html('div', {}, name, length, when, facts)),
    show({ source, began, ended, duration, peak, carriageway }) {
      const margin = Math.max(HOUR / 2, duration / 2);
      const around =
        { since: Math.floor(began - margin), until: Math.ceil(began + duration + margin) };
      setAttributes(name, { href: choice.link(`/cameras/${encodeURIComponent(source)}`, around) });
      length.classList.toggle('problem', ended === null);
      setText(length, `${formatLength(duration)}${ended === null ? ' so far' : ''}`);
      const end = ended === null ? '' : ` to ${
        clock.day(ended) === clock.day(began) ? clock.time(ended) : clock.moment(ended)}`;
      setText(when, clock.moment(began) + end);
      setText(facts, [peak === null ? '' : `Peak ${formatValue(peak)}`,
        carriageway && `Carriageway: ${carriageway}`].filter(Boolean).join(' · '));
    },
  };
}

/**
 * @param {Choice} choice
 * @param {{source?: string, since?: number, until?: number}} query
 */
export function jamList(choice, query) {
  const list = html('ol', { class: 'jams' });
  const showJams = liveList(list, (/** @type {Jam} */ jam) => jam.id, jam => jamEntry(choice, jam));
  const none = html('p', { class: 'empty', hidden: true }, 'No jam was logged in this time.');
  let limit = STEP;
  const more = button('Show more', () => {
    limit += 2 * STEP;
    load().catch(() => {});  // The next refresh says why.
  }, { hidden: true });

  async function load() {
    const asked = limit;
    /** @type {{jams: Jam[]}} */
    const { jams } = await ask(address('api/jams', { ...query, limit: asked + 1 }));
    if (asked !== limit) return;
    showJams(jams.slice(0, limit));
    none.hidden = jams.length > 0;
    more.hidden = jams.length <= limit;
  }

  const loading = loader(load, FRESH_MS);
  const download = csvLink('jams.csv', 'api/jams', { ...query, timezone: choice.clock.zone });
  return { node: panel('Jams', download, loading.node, list, none, more), update: loading.update };
}
