// The user's changes to cameras, laid over what their catalogue says.

import { ask } from './api.js';

/** @type {Promise<unknown>} */
let lastChange = Promise.resolve();

/**
 * Keeps the camera's other overrides, whoever has made them. A null removes one.
 * @param {string} camera
 * @param {Overrides} changes
 */
export function changeOverrides(camera, changes) {
  const path = `api/cameras/${encodeURIComponent(camera)}/overrides`;
  const change = async () =>
    ask(path, { method: 'PUT', body: JSON.stringify({ ...await ask(path), ...changes }) });
  // In turn, or one would undo the other.
  lastChange = lastChange.then(change, change);
  return lastChange;
}

/**
 * @param {Tuning} tuning
 * @returns {Overrides}
 */
export function settingsOf({ listed, overrides }) {
  return { ...listed, ...overrides };
}

/** @param {Tuning} tuning */
export function isDisabled(tuning) {
  return tuning.overrides.enabled === false;
}

/**
 * @param {Record<string, Scalar>} settings A source's attributes will do.
 * @returns {number} 0 if it has never been muted.
 */
export function muteEndOf({ 'mute-until': until }) {
  return Number(until) || Date.parse(String(until)) / 1000 || 0;
}

/**
 * A catalogue's mute cannot be removed, only ended.
 * @param {Tuning} tuning
 * @param {number} now
 * @returns {Overrides}
 */
export function unmuting({ listed = {} }, now) {
  return { 'mute-until': muteEndOf(listed) > now ? Math.floor(now) : null };
}
