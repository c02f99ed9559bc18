// Shows a camera's zones over its picture, and lets the user draw them and move their corners.

import { html, svg } from './dom.js';

// As shares of the picture.
const NEAR = 0.02;
const KEY_STEP = 0.025;
/** @type {Record<string, Point | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/**
 * @param {string} text "north:x,y,x,y,x,y;south:…"
 * @returns {Zone[]}
 */
export function parseZones(text) {
  return text.split(';').filter(part => part.includes(':')).map(part => {
    const colon = part.lastIndexOf(':');
    const numbers = part.slice(colon + 1).split(/[\s,]+/).filter(Boolean).map(Number);
    /** @type {Point[]} */
    const corners = [];
    for (let i = 1; i < numbers.length; i += 2) corners.push([numbers[i - 1], numbers[i]]);
    return { name: part.slice(0, colon).trim(), corners };
  }).filter(({ corners }) => corners.length >= 3 && corners.flat().every(Number.isFinite));
}

/** @param {Zone[]} zones */
export function formatZones(zones) {
  return zones.map(({ name, corners }) => `${name.trim()}:${corners.flat().join(',')}`).join(';');
}

/**
 * Of the zones for which any is given.
 * @param {Zone[]} zones
 */
export function formatDistances(zones) {
  return zones.flatMap(({ name, distances = [] }) =>
    distances.some(Boolean) ? `${name.trim()}:${distances.join(',')}` : []).join(';');
}

/**
 * @param {Zone[]} zones
 * @param {string} text "north:7,50,7,50;south:…"
 */
function addDistances(zones, text) {
  for (const part of text.split(';')) {
    const colon = part.lastIndexOf(':');
    const zone = zones.find(({ name }) => name === part.slice(0, colon).trim());
    if (zone) zone.distances = part.slice(colon + 1).split(/[\s,]+/).filter(Boolean);
  }
}

/**
 * @param {number[]} point
 * @returns {Point}
 */
function inPicture(point) {
  const [x, y] = point.map(share => Math.round(Math.min(Math.max(share, 0), 1) * 1000) / 1000);
  return [x, y];
}

/**
 * @param {Point} a
 * @param {Point} b
 */
function isNear(a, b) {
  return Math.hypot(a[0] - b[0], a[1] - b[1]) < NEAR;
}

/**
 * @param {HTMLElement} node
 * @param {number[]} point
 */
function placed(node, [x, y]) {
  Object.assign(node.style, { left: `${x * 100}%`, top: `${y * 100}%` });
  return node;
}

/**
 * They tell which length in the form is of which side.
 * @param {Zone} zone
 */
function sideNumbers({ corners }) {
  return corners.length !== 4 ? [] : corners.map((from, side) => placed(
    html('b', {}, String(side + 1)),
    from.map((share, axis) => (share + corners[(side + 1) % 4][axis]) / 2)));
}

export class ZoneEditor {
  constructor() {
    this.node = html('div', { class: 'zones', 'aria-label': 'Zones', role: 'group' });
    /** @type {Zone[]} */
    this.zones = [];
    /** @type {Zone[]} The carriageways that the sensor has found. */
    this.found = [];
    this.editable = false;
    /** Whether the user has changed `zones`. */
    this.changed = false;
    /** @type {Point[] | null} The corners of the zone that is being drawn. */
    this.draft = null;
    /** @type {Point} */
    this.cursor = [0.5, 0.5];
    /** @type {Point | undefined} The corner that is being dragged. */
    this.held = undefined;
    /** Called when a zone comes or goes, and when drawing starts or ends. */
    this.onchange = () => {};

    this.node.onpointerdown = event => this.press(event);
    this.node.onpointermove = event => this.move(this.pointOf(event));
    this.node.onpointerup = event => this.release(this.pointOf(event));
    this.node.onpointercancel = () => { this.held = undefined; };
    this.node.onkeydown = event => this.type(event);
  }

  /**
   * Takes the zones that are saved, unless the user is changing them.
   * @param {string} text
   * @param {string} distances
   */
  load(text, distances) {
    const zones = parseZones(text);
    addDistances(zones, distances);
    const isSame = [formatZones, formatDistances].every(as => as(zones) === as(this.zones));
    if (this.changed || this.draft || isSame) return;
    this.zones = zones;
    this.announce();
  }

  /** @param {string} carriageways As zones are written. */
  offer(carriageways) {
    this.found = parseZones(carriageways);
    if (this.zones.length === 0 && !this.draft) this.announce();
  }

  /** Those that are offered, for as long as there is no zone. */
  get offered() {
    return this.editable && !this.draft && this.zones.length === 0 ? this.found : [];
  }

  accept() {
    this.zones = this.offered;
    this.found = [];
    this.changed = true;
    this.announce();
  }

  begin() {
    this.draft = [];
    this.announce();
    this.node.focus();
  }

  /** Ends the drawing, which becomes a zone if it has three corners. */
  finish() {
    if (this.draft && this.draft.length >= 3) {
      let number = 1;
      while (this.zones.some(zone => zone.name === `zone${number}`)) ++number;
      this.zones.push({ name: `zone${number}`, corners: this.draft });
      this.changed = true;
    }
    this.draft = null;
    this.announce();
  }

  /** @param {Zone} zone */
  remove(zone) {
    this.zones = this.zones.filter(other => other !== zone);
    this.changed = true;
    this.announce();
  }

  announce() {
    this.draw();
    this.onchange();
  }

  /** @param {PointerEvent} event */
  pointOf(event) {
    const box = this.node.getBoundingClientRect();
    return inPicture([(event.clientX - box.x) / box.width, (event.clientY - box.y) / box.height]);
  }

  /** @param {PointerEvent} event */
  press(event) {
    if (!this.editable || event.button !== 0) return;
    this.cursor = this.pointOf(event);
    this.node.setPointerCapture(event.pointerId);
    if (this.draft) this.addCorner(this.draft);
    else this.held = this.zones.flatMap(zone => zone.corners).find(c => isNear(c, this.cursor));
  }

  /**
   * A second click on the last corner ends the zone, as does one on the first.
   * @param {Point[]} draft
   */
  addCorner(draft) {
    const repeats = [...draft.slice(0, 1), ...draft.slice(-1)].some(c => isNear(c, this.cursor));
    if (!repeats) draft.push(this.cursor);
    if (repeats && draft.length >= 3) this.finish();
    else this.draw();
  }

  /** @param {Point} point */
  move(point) {
    this.cursor = point;
    if (this.held) {
      Object.assign(this.held, point);
      this.changed = true;
    }
    if (this.held || this.draft) this.draw();
  }

  /**
   * A drag from the first corner makes a rectangle.
   * @param {Point} point
   */
  release([x, y]) {
    this.held = undefined;
    if (!this.draft || this.draft.length !== 1) return;
    const [left, top] = this.draft[0];
    if (Math.min(Math.abs(x - left), Math.abs(y - top)) < NEAR) return;
    this.draft.push([x, top], [x, y], [left, y]);
    this.finish();
  }

  /** @param {KeyboardEvent} event */
  type(event) {
    if (!this.draft) return;
    const arrow = ARROWS[event.key];
    if (arrow) {
      this.move(inPicture(this.cursor.map((share, axis) => share + arrow[axis] * KEY_STEP)));
    } else if (event.key === ' ') {
      this.addCorner(this.draft);
    } else if (event.key === 'Backspace') {
      this.draft.pop();
      this.draw();
    } else if (event.key === 'Enter' || event.key === 'Escape') {
      if (event.key === 'Escape') this.draft = [];
      this.finish();
    } else {
      return;
    }
    event.preventDefault();
  }

  draw() {
    const draft = this.draft ? [...this.draft, this.cursor] : [];
    const corners = this.editable ? this.zones.flatMap(zone => zone.corners) : [];
    const centreOf = (/** @type {Point[]} */ points) =>
      [0, 1].map(axis => points.reduce((sum, point) => sum + point[axis], 0) / points.length);
    this.node.classList.toggle('drawing', this.draft !== null);
    this.node.tabIndex = this.draft ? 0 : -1;
    this.node.replaceChildren(
      svg('svg', { viewBox: '0 0 1 1', preserveAspectRatio: 'none' },
        ...this.zones.map(zone => svg('polygon', { points: zone.corners.join(' ') })),
        ...this.offered.map(zone => svg('polyline', {
          points: [...zone.corners, zone.corners[0]].join(' '),
        })),
        svg('polygon', { class: 'draft', points: draft.join(' ') })),
      ...this.zones.map(zone => placed(html('span', {}, zone.name), centreOf(zone.corners))),
      ...this.editable ? this.zones.flatMap(sideNumbers) : [],
      ...[...corners, ...draft].map(corner => placed(html('i'), corner)));
  }
}
