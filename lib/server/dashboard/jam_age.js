// How long a jam has lasted.

import { html, setText } from './dom.js';
import { STATES } from './states.js';

/**
 * More exact than formatDuration(), for which 90 minutes are 2 h.
 * @param {number} seconds
 */
export function formatLength(seconds) {
  if (seconds < 59.5) return `${Math.max(0, Math.round(seconds))} s`;
  const minutes = Math.round(seconds / 60);
  if (minutes < 60) return `${minutes} min`;
  return `${Math.floor(minutes / 60)} h${minutes % 60 ? ` ${minutes % 60} min` : ''}`;
}

/** @returns {Part<{state: State, lead: Source}>} */
export function jamAge() {
  const node = html('small', { class: 'jam-age' });
  return {
    node,
    show({ state, lead }) {
      const since = lead['ldv.jammed-since'] ?? lead['jammed-since'];
      const isKnown = state === STATES.high && typeof since === 'number';
      setText(node, isKnown ? `for ${formatLength(lead.time - Number(since))}` : '');
    },
  };
}
