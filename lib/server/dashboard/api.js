// Talks to the server. Addresses are relative, so that a proxy may serve it under any path.

const TOKEN_KEY = `ldv-token ${location.pathname}`;
const RETRY_MS = 1000;
const FRESH_MS = 2500;
const ANSWER_MS = 15000;
// The server sends something at least every 15 s.
const SILENCE_MS = 40000;

let token = takeToken();

/** An answer other than 200. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

// It leaves the address bar, so that nobody reads it off the screen or shares it with a link.
function takeToken() {
  const url = new URL(location.href);
  const given = url.searchParams.get('token');
  try {
    if (given === null) return sessionStorage.getItem(TOKEN_KEY) || '';
    sessionStorage.setItem(TOKEN_KEY, given);
    url.searchParams.delete('token');
    history.replaceState(null, '', url);
  } catch (error) {
    // A frame in another site's page may have no storage. The token then stays in its address.
  }
  return given || '';
}

export function hasToken() {
  return token !== '';
}

/** @param {string} given Empty to sign out. */
export function setToken(given) {
  const url = new URL(location.href);
  url.searchParams.set('token', given);
  history.replaceState(null, '', url);
  token = takeToken();
}

/**
 * For pictures and links, which cannot send a header.
 * @param {string} path It has a query.
 */
export function withToken(path) {
  return token ? `${path}&token=${encodeURIComponent(token)}` : path;
}

/**
 * @param {string} path
 * @param {RequestInit} options
 * @param {string} [secret]
 */
async function request(path, options, secret = token) {
  // A header holds bytes, and the server's token is UTF-8.
  const bytes = String.fromCharCode(...new TextEncoder().encode(secret));
  const headers = new Headers(secret ? { Authorization: `Bearer ${bytes}` } : {});
  const response = await fetch(path, { headers, ...options }).catch(() => {
    throw new Error('the server cannot be reached.');
  });
  if (response.ok) return response;
  if (response.status === 401) throw new Refusal(401, 'the server needs its token. Sign in.');
  const body = await response.json().catch(() => ({}));
  throw new Refusal(response.status, body.error || `the server answered ${response.status}.`);
}

/**
 * @param {string} path
 * @param {RequestInit} [options]
 * @param {string} [secret] A token to try.
 */
export async function ask(path, options = {}, secret = token) {
  const control = new AbortController();
  const timer = setTimeout(() => control.abort(), ANSWER_MS);
  try {
    return await (await request(path, { signal: control.signal, ...options }, secret)).json();
  } finally {
    clearTimeout(timer);
  }
}

/** @param {string} source */
export function sourcePath(source) {
  return `api/sources/${encodeURIComponent(source)}`;
}

/**
 * Keeps a page's copy of an answer fresh, through failures and through changes made elsewhere.
 * @param {string} path
 * @param {(answer: any) => void} onAnswer
 * @param {(error: unknown) => void} onFailure
 */
export function keepAsking(path, onAnswer, onFailure) {
  let due = 0;
  let turn = 0;
  /** Asks at once. An answer that is still on its way is dropped. */
  async function load() {
    const mine = ++turn;
    due = Infinity;
    const use = await ask(path).then(answer => () => onAnswer(answer), why => () => onFailure(why));
    if (mine !== turn) return;
    due = performance.now() + FRESH_MS;
    use();
  }
  return {
    load,
    /** For a page's update(). */
    update() {
      if (performance.now() >= due) load();
    },
  };
}

/**
 * Reads one event stream to its end. EventSource could not send the token or say why it failed.
 * @param {URLSearchParams} query
 * @param {AbortController} control
 * @param {(rows: Row[]) => void} onRows
 */
async function readView(query, control, onRows) {
  const { body } = await request(`api/view/events?${query}`, { signal: control.signal });
  if (!body) return;
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  /** @type {Map<string, Row>} */
  const rows = new Map();
  let rest = '';
  for (;;) {
    const silence = setTimeout(() => control.abort(), SILENCE_MS);
    const { value, done } = await reader.read().finally(() => clearTimeout(silence));
    if (done) return;
    const events = (rest + value).split('\n\n');
    rest = events.pop() || '';
    const notifications = events.filter(event => event.startsWith('data:'));
    for (const text of notifications) {
      const { set, removed } = JSON.parse(text.slice('data:'.length));
      for (const source of removed) rows.delete(source);
      for (const row of set) rows.set(row.source, row);
    }
    if (notifications.length === 0) continue;
    onRows([...rows.values()].sort((a, b) => b.value - a.value || (a.source < b.source ? -1 : 1)));
  }
}

/**
 * Follows a view, through lost connections. A browser allows all its tabs only six connections to
 * a server, so a hidden tab gives its own up.
 * @param {URLSearchParams} query
 * @param {(rows: Row[]) => void} onRows Highest first.
 * @param {(refusal: Refusal) => void} onRefusal
 * @returns {() => void} Stops following.
 */
export function followView(query, onRows, onRefusal) {
  let control = new AbortController();
  let stopped = false;
  const onVisibility = () => document.hidden && control.abort();
  document.addEventListener('visibilitychange', onVisibility);
  (async () => {
    while (!stopped) {
      control = new AbortController();
      try {
        if (!document.hidden) await readView(query, control, onRows);
      } catch (error) {
        if (error instanceof Refusal && !stopped) {
          onRefusal(error);
          if (error.status === 400) return;
        }
      }
      await new Promise(resolve => setTimeout(resolve, RETRY_MS));
    }
  })();
  return () => {
    stopped = true;
    control.abort();
    document.removeEventListener('visibilitychange', onVisibility);
  };
}
