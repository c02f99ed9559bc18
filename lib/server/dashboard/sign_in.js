// The dialogue that asks for the server's token.

import { ask, setToken } from './api.js';
import { setText } from './dom.js';

const dialog = /** @type {HTMLDialogElement} */ (document.getElementById('sign-in'));
const input = dialog.getElementsByTagName('input')[0];
const problem = dialog.getElementsByClassName('problem')[0];

dialog.addEventListener('submit', async event => {
  event.preventDefault();
  setToken(input.value.trim());
  /** @type {About | null} */
  const about = await ask('api/server').catch(() => null);
  if (about && about['may-change']) location.reload();
  else setText(problem, 'The server did not accept that token.');
});

export function askForToken() {
  if (!dialog.open) dialog.showModal();
}
