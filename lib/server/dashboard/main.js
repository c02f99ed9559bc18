// Starts the dashboard: keeps its copy of the sources fresh, and shows the page that the URL names.

import { Refusal, ask } from './api.js';
import { builderPage } from './builder.js';
import { cameraPage } from './camera.js';
import { City } from './city.js';
import { setAttributes, setText } from './dom.js';
import { galleryPage } from './gallery.js';
import { healthPage } from './health.js';
import { overviewPage } from './overview.js';
import { pastPage } from './past.js';
import { askForToken, showAccount } from './sign_in.js';
import { STATES } from './states.js';
import { formatClock, formatCount, formatTime, messageOf } from './wording.js';

const POLL_MS = 1000;

const [main, link, lost, failing] = ['main', '#link', '#lost', '#failing']
  .map(selector => /** @type {HTMLElement} */ (document.querySelector(selector)));
/** @type {City | null} */
let city = null;
/** @type {Page | null} */
let page = null;
let connected = false;
let heardAt = 0;
let wasRefused = false;

/** @param {string} text */
function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch (error) {
    return text;
  }
}

function navigate() {
  if (!city) return;
  const [, name = '', id = '', search = ''] =
    /^#\/(cameras|health|history|views)\/?([^?]*)\??(.*)/.exec(location.hash) || [];
  const query = new URLSearchParams(search);
  if (page && page.close) page.close();
  if (name === 'cameras') page = id ? cameraPage(city, decoded(id)) : galleryPage(city, query);
  else if (name === 'health') page = healthPage(city);
  else if (name === 'history') page = pastPage(city, decoded(id), query);
  else if (name === 'views') page = builderPage(city, query);
  else page = overviewPage(city);
  main.replaceChildren(page.node);
  page.update();
  document.title = `${page.title} · Live Data Views`;
  for (const item of document.querySelectorAll('nav a')) {
    setAttributes(item, { 'aria-current': item.getAttribute('href') === `#/${name}` && 'page' });
  }
}

async function refresh() {
  if (!connected || !city) {
    // It may be another server by now, with other settings or another dashboard.
    const about = await ask('api/server');
    if (city && JSON.stringify(about) !== JSON.stringify(city.about)) location.reload();
    city = city || new City(about);
    showAccount(about);
    wasRefused = false;
  }
  await city.refresh();
  return city;
}

/** @param {City} fresh */
function showConnected(fresh) {
  heardAt = Date.now() / 1000;
  const count = fresh.inState(STATES.failing).length;
  setText(link, fresh.now ? `Live · ${formatClock(fresh.now)}` : 'Live');
  setText(failing, formatCount(count));
  failing.hidden = count === 0;
  if (page) page.update();
  else navigate();
}

/** @param {unknown} error */
function showLost(error) {
  const needsToken = error instanceof Refusal && error.status === 401;
  if (needsToken && !wasRefused) {
    wasRefused = true;
    showAccount(null);
    askForToken();
  }
  const cause = error instanceof Refusal ?
    messageOf(error) : 'The connection to the server is lost.';
  const age = heardAt ? ` This is how things stood at ${formatTime(heardAt)}.` : '';
  setText(link, 'Offline');
  setText(lost, `${cause}${age}${needsToken ? '' : ' Trying again…'}`);
}

async function poll() {
  try {
    if (document.hidden) return;
    const fresh = await refresh().catch(showLost);
    connected = lost.hidden = fresh !== undefined;
    document.body.dataset.link = connected ? 'live' : 'lost';
    if (fresh) showConnected(fresh);
  } finally {
    setTimeout(poll, POLL_MS);
  }
}

const isKiosk = new URLSearchParams(location.search).has('kiosk');
const prefersDark = matchMedia('(prefers-color-scheme: dark)');
const setTheme = () =>
  document.documentElement.classList.toggle('dark', isKiosk || prefersDark.matches);
document.documentElement.classList.toggle('kiosk', isKiosk);
prefersDark.onchange = setTheme;
setTheme();
addEventListener('hashchange', () => {
  navigate();
  scrollTo(0, 0);
  main.focus({ preventScroll: true });
});
poll();
