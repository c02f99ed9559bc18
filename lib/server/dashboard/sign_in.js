// The dialogue that asks for the server's token, and the button that signs in and out.

import { Refusal, ask, hasToken, setToken } from './api.js';
import { setText } from './dom.js';
import { messageOf } from './wording.js';

const WRONG = 'The server did not accept that token.';

const dialog = /** @type {HTMLDialogElement} */ (document.getElementById('sign-in'));
const input = dialog.getElementsByTagName('input')[0];
const problem = dialog.getElementsByClassName('problem')[0];
const [cancel, account] = ['cancel', 'account']
  .map(id => /** @type {HTMLElement} */ (document.getElementById(id)));

/** @param {string} token */
function goOnWith(token) {
  setToken(token);
  location.reload();
}

dialog.addEventListener('submit', async event => {
  event.preventDefault();
  const token = input.value.trim();
  setText(problem, '');
  try {
    /** @type {About} */
    const about = await ask('api/server', {}, token);
    if (about['may-change']) goOnWith(token);
    else setText(problem, WRONG);
  } catch (error) {
    setText(problem, error instanceof Refusal && error.status === 401 ? WRONG : messageOf(error));
  }
});
cancel.onclick = () => dialog.close();
dialog.addEventListener('close', () => {
  input.value = '';
  setText(problem, '');
});

export function askForToken() {
  if (!dialog.open) dialog.showModal();
}

/** @param {About | null} about Null if the server lets nobody read without its token. */
export function showAccount(about) {
  const isIn = about !== null && about['may-change'] && hasToken();
  account.hidden = about !== null && !about['has-token'];
  account.classList.toggle('needed', about === null);
  account.onclick = isIn ? () => goOnWith('') : askForToken;
  setText(account, isIn ? 'Sign out' : 'Sign in');
}
