// The map. Cameras are drawn on one canvas, since thousands of elements would make it stutter.

import { cameraCard, valueOf } from './cards.js';
import { linkTo } from './city.js';
import { html, liveList, setText } from './dom.js';
import { STATES } from './states.js';
import { congestedWay } from './traffic.js';

// The canvas reaches this share of the view past each edge, so that a drag shows no blank.
const MARGIN = 0.3;
const MAX_LABELS = 40;
const LABEL = { height: 26, letter: 7.2, padding: 50, gap: 13, letters: 26 };
const REACH = 14;
// A failing camera must not hide under clear ones, nor hide a jam.
const LAYERS = [STATES.learning, STATES.ok, STATES.low, STATES.failing, STATES.medium, STATES.high];

/** @typedef {{camera: Camera, x: number, y: number}} Dot In pixels of the view. */
/** @typedef {Dot & {left: boolean}} Label */

/** @type {{centre: unknown, zoom: number} | null} Where the user last moved the map to. */
let chosenView = null;

/**
 * The way comes first, since a long name is cut short.
 * @param {Camera} camera
 */
function labelOf({ name, state, lead }) {
  const way = state === STATES.failing ? '' : congestedWay(lead);
  return way ? `${way} · ${name}` : name;
}

/**
 * @param {State} state
 * @param {number} size In the screen's own pixels.
 */
function sprite(state, size) {
  const canvas = html('canvas', { width: size, height: size });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  const path = new Path2D(state.shape);
  pen.scale(size / 18, size / 18);
  pen.translate(1, 1);
  Object.assign(pen, { strokeStyle: '#fff', fillStyle: state.colour, lineJoin: 'round' });
  pen.lineWidth = size > 12 * devicePixelRatio ? 2.6 : 1.4;
  pen.stroke(path);
  pen.fill(path);
  return canvas;
}

/**
 * Of many cameras, the few that lie far off would shrink all the others to a speck.
 * @param {Camera[]} cameras
 */
function boundsOf(cameras) {
  const skipped = cameras.length > 200 ? Math.floor(cameras.length / 50) : 0;
  const [lats, lons] = [0, 1].map(axis =>
    Float64Array.from(cameras, ({ position }) => position ? position[axis] : 0).sort());
  return [skipped, cameras.length - 1 - skipped].map(rank => [lats[rank], lons[rank]]);
}

/**
 * Gives a label to each camera that has room for one beside it, the worst first.
 * @param {Dot[]} dots
 * @param {number} width Of the view.
 * @param {number} scale Of the text.
 * @returns {Label[]}
 */
function placeLabels(dots, width, scale) {
  const taken = dots.map(({ x, y }) => ({ from: x - 8, to: x + 8, y, height: 16 }));
  const height = LABEL.height * scale;
  return dots.flatMap(dot => {
    const letters = Math.min(labelOf(dot.camera).length, LABEL.letters);
    const length = (letters * LABEL.letter + LABEL.padding) * scale;
    for (const left of [false, true]) {
      const from = left ? dot.x - LABEL.gap - length : dot.x + LABEL.gap;
      const box = { from, to: from + length, y: dot.y, height };
      const collides = taken.some(other => other.from < box.to && box.from < other.to &&
        2 * Math.abs(other.y - box.y) < other.height + height);
      if (collides || box.from < 0 || box.to > width) continue;
      taken.push(box);
      return [{ ...dot, left }];
    }
    return [];
  });
}

export class CameraMap {
  /**
   * @param {HTMLElement} node It is in the document.
   * @param {About} about
   */
  constructor(node, about) {
    this.node = node;
    /** @type {Camera[]} */
    this.cameras = [];
    /** @type {Dot[]} */
    this.dots = [];
    this.fitted = '';
    this.moving = false;
    this.canvas = html('canvas');
    // Tiles show seams between whole zoom levels.
    this.map = L.map(node, { zoomSnap: about.tiles ? 1 : 0.25, minZoom: 1, maxZoom: 19 });
    this.map.attributionControl.setPrefix('');
    this.map.setView(chosenView ? chosenView.centre : [0, 0], chosenView ? chosenView.zoom : 1);
    L.control.scale().addTo(this.map);
    // Leaflet takes the credit as markup.
    const attribution = html('span', {}, about['tiles-credit']).innerHTML;
    if (about.tiles) L.tileLayer(about.tiles, { attribution, maxZoom: 19 }).addTo(this.map);
    node.classList.toggle('plain', !about.tiles);
    this.overlay = L.svgOverlay(this.canvas, this.map.getBounds()).addTo(this.map);
    this.tip = L.tooltip({ direction: 'auto', offset: [REACH, 0], opacity: 1 });
    /** @type {{id: string, card: ReturnType<cameraCard>} | null} */
    this.hovered = null;

    const labels = html('div', { class: 'leaflet-zoom-hide' });
    this.map.getPane('markerPane').append(labels);
    this.showLabels = liveList(labels, label => label.camera.id, this.makeLabel.bind(this));
    this.resizes = new ResizeObserver(() => {
      this.map.invalidateSize({ animate: false });
      this.fitted = '';
      this.show(this.cameras);
    });
    this.resizes.observe(node);
    this.listen();
  }

  listen() {
    const { map } = this;
    // Until the user moves the map, it keeps every camera in view.
    let touched = false;
    for (const type of ['pointerdown', 'wheel', 'keydown']) {
      this.node.addEventListener(type, () => { touched = true; }, { capture: true, passive: true });
    }
    map.on('movestart', () => { this.moving = true; });
    map.on('moveend', () => {
      this.moving = false;
      if (touched) chosenView = { centre: map.getCenter(), zoom: map.getZoom() };
      this.draw();
    });
    map.on('mousemove', (/** @type {any} */ event) => {
      this.hover(this.moving ? undefined : this.near(event.containerPoint)[0]);
    });
    map.on('mouseout zoomstart', () => this.hover(undefined));
    map.on('click', (/** @type {any} */ event) => {
      if (event.originalEvent.target.closest('a')) return;
      const near = this.near(event.containerPoint);
      if (near.length > 3 && map.getZoom() < 16) map.setZoomAround(event.latlng, map.getZoom() + 2);
      else if (near.length > 0) location.hash = linkTo(near[0].camera.id);
    });
  }

  /** @param {Camera[]} cameras Worst first, each with a position. */
  show(cameras) {
    this.cameras = cameras;
    if (!chosenView && cameras.length > 0 && !this.moving) {
      const bounds = boundsOf(cameras);
      if (String(bounds) !== this.fitted) {
        this.fitted = String(bounds);
        const edge = this.node.clientWidth / 25;
        this.map.fitBounds(bounds, { padding: [edge, edge], maxZoom: 15, animate: false });
      }
    }
    if (!this.moving) this.draw();
  }

  close() {
    this.resizes.disconnect();
    this.map.off('moveend');
    // Leaflet finishes an animated zoom on a timer, which needs the map to be there.
    setTimeout(() => this.map.remove(), 500);
  }

  draw() {
    const { map, canvas } = this;
    const size = map.getSize();
    const margin = size.multiplyBy(MARGIN).round();
    const origin = map.getPixelBounds().min;
    const zoom = map.getZoom();
    this.dots = [];
    for (const camera of this.cameras) {
      const { x, y } = map.project(camera.position, zoom).subtract(origin);
      if (x > -margin.x && y > -margin.y && x < size.x + margin.x && y < size.y + margin.y) {
        this.dots.push({ camera, x, y });
      }
    }
    const visible = this.dots.filter(({ x, y }) => x > 0 && y > 0 && x < size.x && y < size.y);
    const scale = parseFloat(getComputedStyle(document.documentElement).fontSize) / 16;

    const ratio = devicePixelRatio;
    canvas.width = (size.x + 2 * margin.x) * ratio;
    canvas.height = (size.y + 2 * margin.y) * ratio;
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
    const across = Math.round(ratio * scale *
      (visible.length > 1500 ? 9 : visible.length > 150 ? 14 : 22));
    for (const state of LAYERS) {
      const image = sprite(state, across);
      for (const { camera, x, y } of this.dots) {
        if (camera.state !== state) continue;
        pen.drawImage(image, Math.round((x + margin.x) * ratio - across / 2),
          Math.round((y + margin.y) * ratio - across / 2));
      }
    }
    this.overlay.setBounds(L.latLngBounds(map.containerPointToLatLng(margin.multiplyBy(-1)),
      map.containerPointToLatLng(size.add(margin))));
    this.showLabels(visible.length > MAX_LABELS ? [] : placeLabels(visible, size.x, scale));
    this.hover(this.dots.find(dot => this.hovered && dot.camera.id === this.hovered.id));
  }

  /**
   * @param {Label} first
   * @returns {Part<Label>}
   */
  makeLabel(first) {
    const name = html('span', { class: 'name' });
    const value = html('b');
    const link = html('a', { class: 'label', href: linkTo(first.camera.id) }, name, value);
    const node = html('div', { class: 'anchor' }, link);
    return {
      node,
      show: ({ camera, x, y, left }) => {
        L.DomUtil.setPosition(node, this.map.containerPointToLayerPoint([x, y]).round());
        link.classList.toggle('left', left);
        link.dataset.state = camera.state.id;
        setText(name, labelOf(camera));
        setText(value, valueOf(camera) || camera.state.word.toLowerCase());
      },
    };
  }

  /**
   * Nearest first.
   * @param {{x: number, y: number}} point
   */
  near(point) {
    const distance = (/** @type {Dot} */ dot) => Math.hypot(dot.x - point.x, dot.y - point.y);
    return this.dots.filter(dot => distance(dot) < REACH).sort((a, b) => distance(a) - distance(b));
  }

  /** @param {Dot | undefined} dot */
  hover(dot) {
    this.node.classList.toggle('pointing', dot !== undefined);
    if (!dot) {
      this.hovered = null;
      this.tip.remove();
      return;
    }
    const { camera } = dot;
    if (!this.hovered || this.hovered.id !== camera.id) {
      this.hovered = { id: camera.id, card: cameraCard() };
    }
    this.hovered.card.show(camera);
    this.tip.setLatLng(camera.position).setContent(this.hovered.card.node).addTo(this.map);
  }
}
