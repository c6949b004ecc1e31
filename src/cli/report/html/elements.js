// The pieces that every view is built from. Text enters the page only as text nodes, never as markup.

/**
 * @typedef {Node | string | false | null | undefined} Content What is false, null or undefined is left out.
 */

/** @type {(parent: Element, ...contents: Content[]) => void} */
function fill(parent, ...contents) {
  parent.replaceChildren(...contents.flatMap((content) => content || []));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {Content[]} contents
 */
function make(tag, className, ...contents) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  fill(element, ...contents);
  return element;
}

/** @type {(label: string, act: () => void, className?: string) => HTMLButtonElement} */
function button(label, act, className = '') {
  return Object.assign(make('button', className, label), {onclick: act});
}

/** @type {(title: string, ...contents: Content[]) => HTMLElement} */
const titleBar = (title, ...contents) => make('div', 'bar', make('h2', '', title), ...contents);

/**
 * Calls `search` with the words typed, in lower case.
 * @type {(search: (words: string[]) => void) => HTMLElement}
 */
function searchBox(search) {
  const box = Object.assign(make('input', ''), {type: 'search', placeholder: 'Search', ariaLabel: 'Search'});
  box.oninput = () => search(box.value.toLowerCase().split(/\s+/).filter(Boolean));
  return box;
}

/** @type {(label: string, part: number, whole: number) => HTMLElement} */
function meter(label, part, whole) {
  const level = make('i', '');
  level.style.width = percentInWords(part, whole);
  return make('span', '', label, make('span', 'meter', level));
}

/** @type {(element: Element, attribute: string, value: string | false) => void} */
function mark(element, attribute, value) {
  if (value)
    element.setAttribute(attribute, value);
  else
    element.removeAttribute(attribute);
}

const tip = Object.assign(make('div', 'tip'), {hidden: true});

/**
 * Shows the lines beside the pointer, or with none hides them.
 * @type {(event: MouseEvent, lines: string[]) => void}
 */
function showTip(event, lines) {
  const GAP = 14;
  tip.hidden = !lines.length;
  fill(tip, ...lines.map((line) => make('div', '', line)));
  tip.style.left = tip.style.top = '0';
  const {clientWidth, clientHeight} = document.documentElement;
  /** @type {(at: number, size: number, room: number) => string} */
  const beside = (at, size, room) => `${at + GAP + size < room ? at + GAP : Math.max(0, at - GAP - size)}px`;
  Object.assign(tip.style, {
    left: beside(event.clientX, tip.offsetWidth, clientWidth),
    top: beside(event.clientY, tip.offsetHeight, clientHeight),
  });
}
