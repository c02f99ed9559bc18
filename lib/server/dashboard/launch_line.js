// A view's query as the pipeline that computes the same.

// The server does not know what feeds it, so the line starts with the usual source.
const SOURCE = 'gst-launch-1.0 -q ldvcamsrc catalog=cameras.csv ! ldvcongestion';

/**
 * Quoted for gst-launch-1.0, and that again for a POSIX shell.
 * @param {string} name
 * @param {string} value
 */
function property(name, value) {
  if (/^[\w.:%+-]+$/.test(value)) return `${name}=${value}`;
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

/** @param {URLSearchParams} query It has `group-by` once for each `f2`, or not at all. */
export function launchLine(query) {
  const named = (/** @type {string[]} */ ...names) =>
    Object.fromEntries(names.map(name => [name, query.get(name)]));
  const groups = query.getAll('group-by');
  return [
    SOURCE,
    element('ldvwindow', named('ttl', 'tau', 'topic', 'where')),
    element('ldvf1', { op: query.get('f1'), ...named('field') }),
    ...query.getAll('f2').map((op, i) => element('ldvf2', { op, 'group-by': groups[i] })),
    element('ldvnotifysink', named('delta', 'attributes')),
  ].join(' \\\n  ! ');
}
