// The dashboard's copy of the server's sources, gathered into cameras.

import { ask } from './api.js';
import { settingsOf } from './overrides.js';
import { stateOf } from './states.js';
import { FIRST_DATE } from './wording.js';

const collator = new Intl.Collator(undefined, { numeric: true });

/**
 * @param {Scalar | undefined} value
 * @param {number} limit
 */
function degrees(value, limit) {
  const number = typeof value === 'string' && value.trim() ? Number(value) : value;
  return typeof number === 'number' && Math.abs(number) <= limit ? number : null;
}

/** @param {Source} source */
export function cameraIdOf({ source, camera }) {
  return typeof camera === 'string' && source.startsWith(`${camera}/`) ? camera : source;
}

/**
 * With its zone, if it is one.
 * @param {Source} source
 */
export function nameOf(source) {
  const id = cameraIdOf(source);
  const name = String(source.name || id);
  return id === source.source ? name : `${name} · ${source.source.slice(id.length + 1)}`;
}

/** @param {string} id */
export function linkTo(id) {
  return `#/cameras/${encodeURIComponent(id)}`;
}

/**
 * @param {Camera} a
 * @param {Camera} b
 */
export function byName(a, b) {
  return collator.compare(a.name, b.name) || collator.compare(a.id, b.id);
}

/**
 * @param {{state: State, lead: Source}} a
 * @param {{state: State, lead: Source}} b
 */
export function worstFirst(a, b) {
  return b.state.rank - a.state.rank || (b.lead.value || 0) - (a.lead.value || 0);
}

export class City {
  /** @param {About} about */
  constructor(about) {
    this.about = about;
    /** The server's time. */
    this.now = 0;
    this.cursor = '';
    /** @type {Map<string, Source>} */
    this.sources = new Map();
    /** @type {Map<string, Camera>} */
    this.cameras = new Map();
    /** @type {Camera[]} Worst first. */
    this.ranked = [];
  }

  /** The server's time, unless that is only a position in a recording. */
  get date() {
    return this.now < FIRST_DATE ? Date.now() / 1000 : this.now;
  }

  /** Fetches what has changed since the last call. */
  async refresh() {
    const answer = await ask(`api/sources?after=${encodeURIComponent(this.cursor)}`);
    if (answer.complete) this.sources.clear();
    for (const source of answer.sources) this.sources.set(source.source, source);
    this.cursor = answer.cursor;
    this.now = answer.time || 0;

    this.cameras = new Map();
    for (const source of this.sources.values()) this.place(source);
    this.ranked = [...this.cameras.values()].sort(worstFirst);
  }

  /** @param {Source} source */
  place(source) {
    const id = cameraIdOf(source);
    const own = { lead: source, state: stateOf(source, this.now) };
    const camera = this.cameras.get(id);
    if (camera) {
      camera.sources.push(source);
      if (worstFirst(own, camera) < 0) Object.assign(camera, own);
      return;
    }
    const lat = degrees(source.lat, 85);
    const lon = degrees(source.lon, 180);
    this.cameras.set(id, {
      id,
      name: String(source.name || id),
      position: lat === null || lon === null ? null : [lat, lon],
      sources: [source],
      lead: own.lead,
      state: own.state,
    });
  }

  /**
   * Also for a camera that gives no readings.
   * @param {Tuning} tuning
   */
  nameFor(tuning) {
    const { name = tuning.id } = { ...this.cameras.get(tuning.id), ...settingsOf(tuning) };
    return String(name);
  }

  /** @param {State} state */
  inState(state) {
    return this.ranked.filter(camera => camera.state === state);
  }
}
