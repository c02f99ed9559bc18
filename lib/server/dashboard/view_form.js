// The form in which a view is defined, and its query.

import { button, html } from './dom.js';

const MAX_STEPS = 8;

/** @typedef {[op: string, words: string, argument?: string]} Operator With its usual argument. */

/** @type {Operator[]} */
const F1 = [
  ['average', 'Average'],
  ['current', 'Current reading'],
  ['moving-average', 'Average of the newest N', '3'],
  ['ewma', 'Weighted towards the newest', '0.3'],
  ['median', 'Median'],
  ['percentile', 'Percentile', '90'],
  ['min', 'Lowest'],
  ['max', 'Highest'],
  ['trend', 'Rise over the newest N', '3'],
  ['slope', 'Slope per minute'],
  ['stddev', 'Standard deviation'],
  ['sum', 'Sum'],
  ['count', 'Number of readings'],
];

/** @type {Operator[]} */
const F2 = [
  ['top', 'Keep the highest', '20%'],
  ['bottom', 'Keep the lowest', '20%'],
  ['above', 'Keep those above', '0.35'],
  ['below', 'Keep those below', '0.35'],
  ['max', 'Keep the single highest'],
  ['min', 'Keep the single lowest'],
  ['average', 'Average them'],
  ['sum', 'Add them up'],
  ['count', 'Count them'],
  ['fuse', 'Chance that any is right'],
  ['all', 'Keep them all'],
];
// After one of these, each group is one row.
const REDUCTIONS = ['average', 'sum', 'count', 'fuse'];

/** @type {Record<string, string>} By the parameter's name. */
const LABELS = {
  ttl: 'Kept for (s)',
  tau: 'Current for (s)',
  topic: 'Topic',
  where: 'Where',
  f1: 'One value for each source',
  field: 'Of the field',
  f2: 'Across sources',
  'group-by': 'Per',
  delta: 'Changes larger than',
  attributes: 'Attributes',
};

/**
 * The server's refusal of a view, in the words of this form.
 * @param {string} message
 */
export function inFormWords(message) {
  const [, stage, op, rest] =
    /^(f1|f2): op=.*: (\S+) (takes .*?),? after a colon/.exec(message) || [];
  const [, words] = (stage === 'f1' ? F1 : F2).find(([name]) => name === op) || [];
  if (words) return `“${words}” ${rest}.`;
  return message.replace(/^[\w-]+/, name => name in LABELS ? `“${LABELS[name]}”` : name)
    .replace(/^(“[^”]*”: unknown operator .*?)\. Set op to .*/, '$1. Choose one from the list.')
    .replace('this server\'s max-ttl, ', 'what this server keeps, ');
}

/**
 * The attribute that each f2 groups by. One that is given once holds up to the first reduction.
 * @param {URLSearchParams} query
 */
function groupsOf(query) {
  const [ops, groups] = [query.getAll('f2'), query.getAll('group-by')];
  const last = ops.findIndex(op => REDUCTIONS.includes(op.trim()));
  return ops.map((_, i) =>
    (groups.length > 1 ? groups[i] : (last < 0 || i <= last) && groups[0]) || '');
}

/**
 * @param {string} label
 * @param {Operator[]} operators
 * @param {string} initial Such as "top:5".
 */
function operatorField(label, operators, initial) {
  const select = html('select', { 'aria-label': label },
    ...operators.map(([op, words]) => new Option(words, op)));
  const argument = html('input', { class: 'short', 'aria-label': `${label}: amount` });
  const reset = () => {
    const [, , usual = ''] = operators[select.selectedIndex] || [];
    argument.value = usual;
    argument.hidden = !usual;
  };
  // What the address says is kept even if it is wrong, so that the server's refusal is seen.
  const [op, ...given] = initial.split(':').map(part => part.trim());
  if (!operators.some(([name]) => name === op)) select.append(new Option(op, op));
  select.value = op;
  reset();
  argument.value = given.join(':');
  if (argument.value) argument.hidden = false;
  select.oninput = reset;
  return {
    nodes: [select, argument],
    value: () => argument.hidden ? select.value : `${select.value}:${argument.value.trim()}`,
  };
}

/**
 * @param {URLSearchParams} initial
 * @param {() => void} onchange
 */
export function viewForm(initial, onchange) {
  /** @type {Map<string, HTMLInputElement>} */
  const inputs = new Map();
  /**
   * @param {string} name
   * @param {string} placeholder
   */
  const field = (name, placeholder) => {
    const input = html('input', {
      name, placeholder, value: initial.get(name) || '', spellcheck: 'false', autocapitalize: 'off',
    });
    inputs.set(name, input);
    return html('label', {}, LABELS[name], input);
  };
  const row = (/** @type {Node[]} */ ...nodes) => html('div', { class: 'row' }, ...nodes);
  const group = (/** @type {string} */ title, /** @type {Node[]} */ ...nodes) =>
    html('fieldset', {}, html('legend', {}, title), ...nodes);

  const f1 = operatorField('Summary', F1, initial.get('f1') || 'average');
  const stepNodes = html('div', { class: 'steps' });
  /** @type {Set<{op: () => string, by: HTMLInputElement}>} */
  const steps = new Set();
  const add = button('Add a step', () => {
    addStep('top:20%', '');
    onchange();
  });
  /**
   * @param {string} op
   * @param {string} attribute
   */
  function addStep(op, attribute) {
    const f2 = operatorField('Step', F2, op);
    const by = html('input', {
      class: 'short', value: attribute, placeholder: 'per…', 'aria-label': 'Group by attribute',
    });
    const step = { op: f2.value, by };
    const node = row(...f2.nodes, by, button('×', () => {
      steps.delete(step);
      node.remove();
      add.disabled = false;
      add.focus();
      onchange();
    }, { 'aria-label': 'Remove this step' }));
    steps.add(step);
    stepNodes.append(node);
    add.disabled = steps.size >= MAX_STEPS;
  }
  groupsOf(initial).forEach((by, i) => addStep(initial.getAll('f2')[i] || 'all', by));

  const node = html('form', { class: 'settings' },
    group('1. Which readings',
      row(field('ttl', '600'), field('tau', '120'), field('topic', 'any')),
      field('where', 'name LIKE \'I-5%\' AND lat > 47.5')),
    group(`2. ${LABELS.f1}`, row(...f1.nodes), field('field', 'value')),
    group(`3. ${LABELS.f2}`, stepNodes, add),
    group('4. What is sent',
      row(field('delta', '0'), field('attributes', 'name,lat,lon'))));
  node.oninput = onchange;
  node.onsubmit = event => event.preventDefault();

  function query() {
    const typed = [...inputs].map(([name, input]) => [name, input.value.trim()]);
    const result = new URLSearchParams([...typed.filter(([, value]) => value), ['f1', f1.value()]]);
    const groups = [...steps].map(step => step.by.value.trim());
    for (const step of steps) result.append('f2', step.op());
    if (groups.some(Boolean)) groups.forEach(attribute => result.append('group-by', attribute));
    return result;
  }
  return { node, query };
}
