// The page that says which cameras fail, why, and since when.

import { keepAsking } from './api.js';
import { badge } from './cards.js';
import { linkTo } from './city.js';
import { button, html, liveList, panel, setText, tableHead } from './dom.js';
import { changeOverrides, isDisabled, muteEndOf, settingsOf, unmuting } from './overrides.js';
import { STATES, adviceFor, faultOf } from './states.js';
import { counted, formatCount, formatDuration, formatTime, messageOf } from './wording.js';

const PAGE = 100;

/** @typedef {import('./city.js').City} City */
/** @typedef {{camera: Camera} & ReturnType<faultOf>} Failure */
/** @typedef {[key: string, failures: Failure[]]} Tally */

/**
 * Failures are counted together if the same is to be done about them.
 * @param {Failure} failure
 */
function kindOf(failure) {
  return `${failure.cause}: ${adviceFor(failure)}`;
}

/**
 * @param {City} city
 * @param {Failure} first
 * @returns {Part<Failure>}
 */
function failureRow(city, first) {
  const name = html('a', { href: linkTo(first.camera.id) });
  const state = badge();
  const [why, when] = [html('td'), html('td', { class: 'since' })];
  return {
    node: html('tr', {}, html('td', {}, name), html('td', {}, state.node), why, when),
    show({ camera, detail, since }) {
      setText(name, camera.name);
      state.show(camera);
      setText(why, detail);
      setText(when, `${formatTime(since)} (${formatDuration(city.now - since)})`);
    },
  };
}

/**
 * The cameras that the user has muted or disabled, each with the button that undoes it.
 * @param {City} city
 */
function pausedCameras(city) {
  const problem = html('p', { class: 'problem', role: 'alert' });
  const outcome = html('p', { class: 'problem', role: 'alert' });
  /** @type {Tuning[]} */
  let tunings = [];
  const copy = keepAsking('api/cameras', answer => {
    tunings = answer.cameras;
    setText(problem, '');
    show();
  }, error => setText(problem, messageOf(error)));

  /**
   * @param {string} title
   * @param {string} label The button's.
   * @param {(tuning: Tuning) => Overrides} undoing
   * @param {(tuning: Tuning) => string} noteOf
   */
  function section(title, label, undoing, noteOf) {
    const list = html('ul', { class: `paused ${title.toLowerCase()}-cameras` });
    const node = panel(title, list);
    const showItems = liveList(list, ({ id }) => id, (/** @type {Tuning} */ tuning) => {
      const [name, note] = [html('a', { href: linkTo(tuning.id) }), html('small')];
      const undo = button(label, () => changeOverrides(tuning.id, undoing(tuning))
        .then(copy.load).then(() => '', messageOf).then(text => setText(outcome, text)),
      { disabled: !city.about['may-change'] });
      return {
        node: html('li', {}, name, note, undo),
        show(fresh) {
          setText(name, city.nameFor(fresh));
          setText(note, noteOf(fresh));
        },
      };
    });
    return {
      node,
      /** @param {Tuning[]} items */
      show(items) {
        showItems(items);
        node.hidden = items.length === 0;
      },
    };
  }
  const muteEnd = (/** @type {Tuning} */ tuning) => muteEndOf(settingsOf(tuning));
  const muted = section('Muted', 'Unmute', tuning => unmuting(tuning, city.date),
    tuning => `until ${formatTime(muteEnd(tuning))}`);
  const disabled = section('Disabled', 'Enable', () => ({ enabled: null }), () => '');

  function show() {
    muted.show(tunings.filter(tuning => muteEnd(tuning) > city.date));
    disabled.show(tunings.filter(isDisabled));
  }
  return {
    nodes: [muted.node, disabled.node, problem, outcome],
    update() {
      copy.update();
      show();
    },
  };
}

/**
 * @param {City} city
 * @returns {Page}
 */
export function healthPage(city) {
  const summary = html('span', { class: 'muted' });
  const causes = html('div', { class: 'causes' });
  const rows = html('tbody');
  const showRows = liveList(rows, ({ camera }) => camera.id,
    (/** @type {Failure} */ first) => failureRow(city, first));
  const paused = pausedCameras(city);
  let limit = PAGE;
  let chosen = '';
  const more = button('Show more', () => {
    limit += PAGE;
    update();
  });
  const table = html('table', { class: 'failures' },
    tableHead(['Camera', 'Status', 'Why', 'Since']), rows);
  const empty = html('p', { class: 'empty' }, 'No camera is failing.');

  const showCauses = liveList(causes, first => first[0], (/** @type {Tally} */ [kind, [one]]) => {
    const count = html('b');
    const node = button('', () => {
      chosen = chosen === kind ? '' : kind;
      update();
    });
    node.append(html('span', {}, count, ` ${one.cause}`), html('small', {}, adviceFor(one)));
    return {
      node,
      show([, all]) {
        setText(count, formatCount(all.length));
        node.setAttribute('aria-pressed', String(chosen === kind));
      },
    };
  });

  function update() {
    const failures = city.inState(STATES.failing)
      .map(camera => ({ camera, ...faultOf(camera.lead, city.now) }))
      .sort((a, b) => b.since - a.since);
    /** @type {Map<string, Failure[]>} */
    const kinds = new Map(failures.map(kindOf).sort().map(kind => [kind, []]));
    for (const failure of failures) (kinds.get(kindOf(failure)) || []).push(failure);
    if (!kinds.has(chosen)) chosen = '';
    showCauses([...kinds]);
    paused.update();
    const listed = kinds.get(chosen) || failures;
    showRows(listed.slice(0, limit));
    more.hidden = listed.length <= limit;
    causes.hidden = table.hidden = failures.length === 0;
    empty.hidden = failures.length > 0;
    const total = city.ranked.length;
    const working = total - failures.length;
    setText(summary, `${formatCount(working)} of ${counted(total, 'camera')} working`);
  }

  return {
    title: 'Health',
    node: html('div', { class: 'page' },
      html('div', { class: 'heading' }, html('h1', {}, 'Health'), summary),
      causes, panel('Failing', table, empty, more), ...paused.nodes),
    update,
  };
}
