// What a source can look like. Each state has a shape and a word as well as a colour.

import { formatDuration } from './wording.js';

const DISC = 'M8 2.5a5.5 5.5 0 1 0 0 11 5.5 5.5 0 0 0 0-11z';
const RING = `${DISC}M8 5a3 3 0 1 1 0 6 3 3 0 0 1 0-6z`;
const SQUARE = 'M3 1.5h10L14.5 3v10L13 14.5H3L1.5 13V3z';
const TRIANGLE = 'M8 1.5 15 14H1z';
const DIAMOND = 'M8 1.5 14.5 8 8 14.5 1.5 8z';
const CROSS = 'M4.2 2 8 5.8 11.8 2 14 4.2 10.2 8 14 11.8 11.8 14 8 10.2 4.2 14 2 11.8 5.8 8 2 4.2z';
const BAR = 'M2 6h12v4H2z';

export const STATES = {
  high: { id: 'high', word: 'Jammed', colour: '#dc2626', shape: SQUARE, rank: 5 },
  medium: { id: 'medium', word: 'Slow', colour: '#f59e0b', shape: TRIANGLE, rank: 4 },
  low: { id: 'low', word: 'Flowing', colour: '#16a34a', shape: DISC, rank: 3 },
  // A sensor that is no camera has a value and no level.
  ok: { id: 'ok', word: 'Reporting', colour: '#3b82f6', shape: DIAMOND, rank: 2 },
  learning: { id: 'learning', word: 'Learning', colour: '#0e9fc4', shape: RING, rank: 1 },
  failing: { id: 'failing', word: 'Failing', colour: '#6b7280', shape: CROSS, rank: 0 },
  disabled: { id: 'disabled', word: 'Disabled', colour: '#6b7280', shape: BAR, rank: -1 },
};

/** @type {Record<string, string | undefined>} */
const ADVICE = {
  unreachable: 'Check its address, and the network.',
  denied: 'Check its login.',
  frozen: 'It sends the same picture again and again.',
  placeholder: 'It sends a card in place of the road.',
  corrupt: 'Its pictures cannot be decoded.',
  obscured: 'The road cannot be seen.',
  moved: 'It has been turned, and will learn its new view.',
  silent: 'Its readings have stopped.',
};

/**
 * @param {Source} source
 * @param {number} now
 */
export function stateOf(source, now) {
  if (now > source['silent-at']) return STATES.failing;
  if (source.status === 'learning') return STATES.learning;
  if (source.status !== 'ok') return STATES.failing;
  const { level } = source;
  return level === 'high' || level === 'medium' || level === 'low' ? STATES[level] : STATES.ok;
}

/**
 * Why a source has no value, and since when.
 * @param {Source} source
 * @param {number} now
 */
export function faultOf(source, now) {
  if (source.status === 'ok' || source.status === 'learning' && now > source['silent-at']) {
    const detail = `no reading for ${formatDuration(now - source.time)}`;
    return { cause: 'silent', detail, since: source.time };
  }
  return { cause: source.status, detail: String(source.detail || ''), since: source.since };
}

/** @param {{cause: string, detail: string}} fault */
export function adviceFor({ cause, detail }) {
  if (cause === 'moved' && detail.includes('zones or mask')) {
    return 'It has been turned. Draw its zones or mask again, or turn it back.';
  }
  return Object.keys(ADVICE).includes(cause) && ADVICE[cause] || 'It reports an error.';
}
