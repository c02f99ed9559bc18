// The pages under #/history.

import { cameraPast } from './camera_past.js';
import { html, panel } from './dom.js';
import { jamList } from './jam_list.js';
import { Choice, rangeForm } from './past_parts.js';
import { reportPage } from './report.js';

/** @returns {Page} */
function howToTurnOn() {
  /** @param {string} text */
  const code = text => html('div', { class: 'snippet' }, html('pre', {}, html('code', {}, text)));
  return {
    title: 'History',
    node: html('div', { class: 'page' }, html('h1', {}, 'History'), panel('History is off',
      html('p', {}, 'With history, this page lists the jams with their pictures, charts any ' +
        'camera over any time, and makes a weekly report. To turn it on, name a file for it:'),
      code('ldv watch CAMERAS --history history.db'),
      html('p', {}, 'In a pipeline of your own, give the same file to both of these:'),
      code('ldvstoresink mode=append database=history.db\nldvserversink history=history.db'))),
    update() {},
  };
}

/**
 * @param {Choice} choice
 * @returns {Page}
 */
function jamsPage(choice) {
  const { since, until } = choice.range();
  const jams = jamList(choice, { since, until });
  return {
    title: 'History',
    node: html('div', { class: 'page past' },
      html('div', { class: 'heading' }, html('h1', {}, 'History'), html('div', { class: 'tools' },
        html('a', { class: 'button', href: choice.link('/report') }, 'Weekly report'))),
      rangeForm(choice), jams.node),
    update: jams.update,
  };
}

/**
 * @param {import('./city.js').City} city
 * @param {string} path What follows #/history/.
 * @param {URLSearchParams} query
 */
export function pastPage(city, path, query) {
  if (!city.about.history) return howToTurnOn();
  const choice = new Choice(city, query);
  const [, source] = /^cameras\/(.+)/s.exec(path) || [];
  if (source) return cameraPast(choice, source);
  return path === 'report' ? reportPage(choice) : jamsPage(choice);
}
