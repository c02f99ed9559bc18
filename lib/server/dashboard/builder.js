// The page on which a view is defined, watched, and taken away as a URL or a pipeline.

import { followView, withToken } from './api.js';
import { cameraIdOf, linkTo } from './city.js';
import { button, html, liveList, panel, setAttributes, setText, tableHead } from './dom.js';
import { launchLine, launchNote } from './launch_line.js';
import { inFormWords, viewForm } from './view_form.js';
import { counted, messageOf } from './wording.js';

const MAX_ROWS = 200;
const MAX_COLUMNS = 8;
const TYPING_MS = 300;
const EXAMPLES = {
  'Most congested fifth': 'f1=average&f2=top:20%25&f2=above:0.35&attributes=name',
  'Rising fastest': 'f1=trend:3&f2=above:0.05&f2=top:10&attributes=name',
  'Count by level': 'f1=current&f2=count&group-by=level',
  'Every source': 'f1=current&attributes=name,level',
};

/** @typedef {import('./city.js').City} City */

/** @param {string} label */
function snippet(label) {
  const code = html('code');
  // The clipboard's own interface exists only on HTTPS and loopback.
  const copy = button('Copy', () => {
    /** @type {Selection} */ (getSelection()).selectAllChildren(code);
    if (document.execCommand('copy')) setText(copy, 'Copied');
  }, { 'aria-label': `Copy: ${label}` });
  return {
    node: html('div', { class: 'snippet' }, html('h3', {}, label), copy,
      html('pre', { 'aria-label': label }, code)),
    /** @param {string} text */
    show(text) {
      setText(code, text);
      setText(copy, 'Copy');
    },
  };
}

/** @param {City} city */
function resultTable(city) {
  const head = tableHead([]);
  const body = html('tbody');
  /** @type {string[]} */
  let columns = [];
  const showRows = liveList(body, row => row.source, (/** @type {Row} */ first) => {
    const link = html('a', {}, first.source);
    const node = html('tr', {}, html('td', {}, link));
    return {
      node,
      show(row) {
        const source = city.sources.get(row.source);
        setAttributes(link, { href: source ? linkTo(cameraIdOf(source)) : false });
        while (node.cells.length > columns.length + 1) node.deleteCell(-1);
        columns.forEach((name, i) => {
          const { [name]: value = null } = row;
          const text = name === 'value' ? Number(row.value.toPrecision(4)) : value;
          setText(node.cells[i + 1] || node.insertCell(), text === null ? '' : String(text));
        });
      },
    };
  });
  return {
    node: html('div', { class: 'scroll', tabindex: 0 }, html('table', {}, head, body)),
    /** @param {Row[]} rows */
    show(rows) {
      const names = new Set(['source', 'value', ...rows.flatMap(Object.keys)]);
      columns = [...names].slice(1, MAX_COLUMNS);
      head.replaceChildren(...tableHead(rows.length > 0 ? ['source', ...columns] : []).children);
      showRows(rows);
    },
  };
}

/**
 * @param {City} city
 * @param {URLSearchParams} given
 * @returns {Page}
 */
export function builderPage(city, given) {
  const initial = String(given) ? given : new URLSearchParams(EXAMPLES['Every source']);
  const count = html('p', { class: 'muted' });
  const problem = html('p', { class: 'problem', role: 'alert' });
  const table = resultTable(city);
  const [url, events, line] = ['URL', 'URL of its changes', 'Pipeline'].map(snippet);
  const downloads = ['CSV', 'GeoJSON'].map(format =>
    ({ format: format.toLowerCase(), link: html('a', { class: 'button' }, `Download ${format}`) }));
  let stop = () => {};
  let timer = 0;
  const form = viewForm(initial, () => {
    clearTimeout(timer);
    timer = setTimeout(() => follow(form.query()), TYPING_MS);
  });

  /**
   * @param {Row[]} rows
   * @param {string} refusal
   */
  function show(rows, refusal) {
    table.show(rows.slice(0, MAX_ROWS));
    setText(problem, refusal);
    setText(count, refusal ? '' : counted(rows.length, 'row') +
      (rows.length > MAX_ROWS ? `, of which the highest ${MAX_ROWS} are shown` : ''));
  }

  /** @param {URLSearchParams} query */
  function follow(query) {
    history.replaceState(null, '', `#/views?${query}`);
    // The server shortens the default to what it keeps, which ldvwindow would not.
    const maxTtl = city.about['max-ttl'];
    const spelledOut = form.query();
    if (!query.get('ttl') && maxTtl < 600) {
      for (const one of [query, spelledOut]) one.set('ttl', String(maxTtl));
    }
    stop();
    stop = followView(query, rows => show(rows, ''),
      refusal => show([], messageOf(inFormWords(refusal.message))));

    const once = new URLSearchParams(query);
    once.delete('delta');
    const address = (/** @type {string} */ path) =>
      new URL(path.replace(/%3A|%2C/g, decodeURIComponent), location.href).href;
    url.show(address(`api/view?${once}`));
    events.show(address(`api/view/events?${query}`));
    line.show(launchLine(city.about, spelledOut));
    for (const { format, link } of downloads) {
      link.href = withToken(`api/view?${once}&format=${format}`);
      link.download = `view.${format}`;
    }
  }
  // Until the form is changed, the query is the one that was given, to the letter.
  initial.delete('format');
  follow(initial);

  const examples = Object.entries(EXAMPLES).map(([name, query]) =>
    html('a', { class: 'button', href: `#/views?${query}` }, name));
  return {
    title: 'Views',
    node: html('div', { class: 'page' },
      html('div', { class: 'heading' }, html('h1', {}, 'Build a view'),
        html('div', { class: 'tools' }, ...examples)),
      html('div', { class: 'columns builder' },
        html('div', {}, panel('Definition', form.node)),
        html('div', {}, panel('Live result', count, problem, table.node),
          panel('Use it', url.node, events.node, line.node,
            html('small', {}, launchNote(city.about)),
            html('div', { class: 'row wrap' }, ...downloads.map(({ link }) => link)))))),
    update() {},
    close() {
      clearTimeout(timer);
      stop();
    },
  };
}
