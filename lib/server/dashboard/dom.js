// Builds and updates the page. Text only ever becomes text nodes, and never markup.

/** @typedef {Record<string, string | number | boolean>} Attributes */

/**
 * @param {Element} node
 * @param {Attributes} attributes One that is false is left out.
 */
export function setAttributes(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false) node.removeAttribute(name);
    else node.setAttribute(name, value === true ? '' : String(value));
  }
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {...(Node | string)} children
 */
export function html(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  setAttributes(node, attributes);
  node.append(...children);
  return node;
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {...(Node | string)} children
 */
export function svg(tag, attributes = {}, ...children) {
  const node = document.createElementNS('http://www.w3.org/2000/svg', tag);
  setAttributes(node, attributes);
  node.append(...children);
  return node;
}

/**
 * A double click counts once: by its second half, another button may lie under the pointer.
 * @param {string} text
 * @param {() => void} onclick
 * @param {Attributes} [attributes]
 */
export function button(text, onclick, attributes = {}) {
  const node = html('button', { type: 'button', ...attributes }, text);
  node.onclick = event => event.detail > 1 || onclick();
  return node;
}

/**
 * @param {string} title
 * @param {...(Node | string)} children
 */
export function panel(title, ...children) {
  return html('section', { class: 'panel', 'aria-label': title }, html('h2', {}, title),
    ...children);
}

/** @param {string[]} titles */
export function tableHead(titles) {
  return html('thead', {}, html('tr', {}, ...titles.map(title => html('th', {}, title))));
}

/**
 * Leaves equal text alone, so that a selection survives and a screen reader does not repeat it.
 * @param {Node} node
 * @param {string} text
 */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/**
 * Keeps the children of `parent` in step with a list. An item keeps its node, and so its picture
 * and the keyboard's focus, for as long as it is listed.
 * @template Item
 * @param {Element} parent
 * @param {(item: Item) => string} keyOf
 * @param {(item: Item) => Part<Item>} make
 * @returns {(items: Item[]) => void}
 */
export function liveList(parent, keyOf, make) {
  /** @type {Map<string, Part<Item>>} */
  let parts = new Map();
  return items => {
    const focused = document.activeElement;
    const old = parts;
    parts = new Map(items.map(item => {
      const part = old.get(keyOf(item)) || make(item);
      part.show(item);
      return [keyOf(item), part];
    }));
    for (const [key, part] of old) {
      if (!parts.has(key)) part.node.remove();
    }
    let next = parent.firstChild;
    for (const { node } of parts.values()) {
      if (node === next) next = node.nextSibling;
      else parent.insertBefore(node, next);
    }
    if (focused instanceof HTMLElement && focused !== document.activeElement) {
      focused.focus({ preventScroll: true });
    }
  };
}
