// A view's query as the pipeline that computes the same.

/** @type {About['upstream']} For a server whose own source cannot be run a second time. */
const STANDARD_INPUT = [
  { element: 'fdsrc', properties: {} }, { element: 'ldvparse', properties: {} }];

/**
 * The shell's variable that stands in for a secret.
 * @param {string} name A property's.
 */
function variableFor(name) {
  return `LDV_${name.toUpperCase().replace(/-/g, '_')}`;
}

/**
 * Quoted for gst-launch-1.0, and that again for a POSIX shell.
 * @param {string} name
 * @param {string} value
 */
function property(name, value) {
  if (/^[\w./:%+-]+$/.test(value)) return `${name}=${value}`;
  // gst-launch-1.0 itself sees to the spaces within an argument.
  if (/^\w[\w.:%+\-*<>=(),' ]*$/.test(value)) return `${name}="${value}"`;
  const quoted = `"${value.replace(/["\\]/g, '\\$&')}"`;
  return `${name}='${quoted.replace(/'/g, '\'\\\'\'')}'`;
}

/**
 * @param {string} name
 * @param {Record<string, string | null | undefined>} properties Empty ones are left out.
 */
function element(name, properties) {
  return [name, ...Object.entries(properties)
    .flatMap(([key, value]) => value ? [property(key, value)] : [])].join(' ');
}

/** @param {About['upstream'][0]} feeder */
function feederLine({ element: name, properties }) {
  const secrets = Object.keys(properties).filter(key => properties[key] === null);
  return [element(name, properties), ...secrets.map(key => `${key}="\${${variableFor(key)}?}"`)]
    .join(' ');
}

/**
 * What to know before running the line.
 * @param {About} about
 */
export function launchNote({ upstream }) {
  if (upstream.length === 0) {
    return 'It takes readings from standard input. Put your own source in place of fdsrc.';
  }
  const secrets = upstream.flatMap(({ properties }) =>
    Object.keys(properties).filter(key => properties[key] === null).map(variableFor));
  const hasSensor = upstream.some(feeder => feeder.element === 'ldvcongestion');
  return `Run it on the server’s machine.${hasSensor ? ' It learns each camera afresh.' : ''}${
    secrets.length > 0 ? ` Secrets are not shown, so first set ${secrets.join(' and ')}.` : ''}`;
}

/**
 * @param {About} about
 * @param {URLSearchParams} query It has `group-by` once for each `f2`, or not at all.
 */
export function launchLine({ upstream }, query) {
  const named = (/** @type {string[]} */ ...names) =>
    Object.fromEntries(names.map(name => [name, query.get(name)]));
  const groups = query.getAll('group-by');
  return 'gst-launch-1.0 -q --no-position ' + [
    ...(upstream.length > 0 ? upstream : STANDARD_INPUT).map(feederLine),
    element('ldvwindow', named('ttl', 'tau', 'topic', 'where')),
    element('ldvf1', { op: query.get('f1'), ...named('field') }),
    ...query.getAll('f2').map((op, i) => element('ldvf2', { op, 'group-by': groups[i] })),
    element('ldvnotifysink', named('delta', 'attributes')),
  ].join(' \\\n  ! ');
}
