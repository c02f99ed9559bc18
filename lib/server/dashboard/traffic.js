// What the sensor says of the traffic besides its level, in words.

import { formatCount, formatDuration } from './wording.js';

/** @type {Map<Scalar, string>} */
const WAYS = new Map([['up', '↑ up'], ['down', '↓ down'], ['left', '← left'], ['right', '→ right'],
  ['left-side', 'left side'], ['right-side', 'right side'], ['near-side', 'near side'],
  ['far-side', 'far side']]);

/** @type {Record<string, (count: number) => string>} */
const COUNTS = {
  vehicles: count => `${Math.round(count)} in view`,
  flow: count => `${formatCount(count)} an hour`,
  speed: count => `${Math.round(count)} km/h`,
  stopped: count => count > 0 ? `one stopped for ${formatDuration(count)}` : '',
};

/**
 * A camera's own attribute of the same name pushes the sensor's field to ldv.NAME.
 * @param {Source} source
 * @param {string} field
 */
function keyOf(source, field) {
  return `ldv.${field}` in source || !('occupancy' in source) ? `ldv.${field}` : field;
}

/**
 * The names of the fields that the two functions below show.
 * @param {Source} source
 */
export function trafficFields(source) {
  return ['carriageway', ...Object.keys(COUNTS)].map(field => keyOf(source, field));
}

/**
 * The carriageway that is slow or jammed, or nothing. A zone of the user says it better.
 * @param {Source} source
 */
export function congestedWay(source) {
  if (source.level !== 'high' && source.level !== 'medium') return '';
  const { zone } = source;
  return WAYS.get(zone || source[keyOf(source, 'carriageway')]) || String(zone || '');
}

/** @param {Source} source */
export function countsOf(source) {
  return Object.entries(COUNTS).map(([field, words]) => {
    const count = source[keyOf(source, field)];
    return typeof count === 'number' ? words(count) : '';
  }).filter(Boolean).join(' · ');
}
