// Names, searches and shows call stacks.

/** @type {(call: Call) => string} */
const briefNameOf = (call) => call.brief ?? call.address;

/** @type {(call: Call, withFolder: boolean) => string} */
function placeOf(call, withFolder) {
  if (!call.file) return call.function ? call.address : '';
  return (withFolder ? call.file : fileNameOf(call.file)) + (call.line ? `:${call.line}` : '');
}

/** @type {(stack: number) => Call[]} */
const callsOf = (stack) => data.stacks[stack].calls.map((call) => data.calls[call]);

/** @type {(stack: number) => string} */
function leadNameOf(stack) {
  const {calls, lead} = data.stacks[stack];
  return calls.length ? briefNameOf(data.calls[calls[lead]]) : 'an unknown caller';
}

/**
 * One line: the call that leads the stack, its place and its callers.
 * @type {(stack: number) => HTMLElement}
 */
function siteLabel(stack) {
  const MAX_CALLERS = 3;
  const calls = callsOf(stack);
  const position = data.stacks[stack].lead;
  const main = calls.findIndex((call) => call.brief === 'main');
  const [lead, ...outer] = calls.slice(position, main >= position ? main + 1 : Infinity);
  const callers = outer.filter((call) => call.own === lead.own).slice(0, MAX_CALLERS);
  const callee = calls[position - 1]?.brief;
  const place = lead && [placeOf(lead, false), callee && `in ${callee}`].filter(Boolean).join(', ');
  return make(
      'span', 'site', make('span', 'name', leadNameOf(stack)),
      make('span', 'place', place, ...callers.map((call) => ` ← ${briefNameOf(call)}`)));
}

/** @type {(call: Call, look: string) => HTMLElement} */
const callRow = (call, look) => make(
    'li', look, make('span', 'name', call.function ?? call.address, call.inlined && ' (inlined)'),
    make('span', 'place', placeOf(call, true)));

/**
 * Calls in a row that are not the game's. Of many, only the outermost shows until asked.
 * @type {(calls: Call[]) => HTMLElement[]}
 */
function foreignRows(calls) {
  const MAX_UNFOLDED = 4;
  const rows = calls.map((call) => callRow(call, 'faint'));
  if (rows.length <= MAX_UNFOLDED) return rows;
  const inner = rows.slice(0, -1);
  /** @type {HTMLElement} */
  const fold =
      make('li', '', button(`… ${inner.length} more calls`, () => fold.replaceWith(...inner), 'name faint'));
  return [fold, ...rows.slice(-1)];
}

/** @type {(title: string, stack: ?number) => Content} */
function stackView(title, stack) {
  if (stack === null || !data.stacks[stack].calls.length) return null;
  const {lead, cut} = data.stacks[stack];
  const list = make('ol', 'stack');
  /** @type {Call[]} */
  const foreign = [];
  const calls = callsOf(stack);
  calls.forEach((call, position) => {
    const isAside = !call.own && calls[lead].own;
    if (isAside)
      foreign.push(call);
    else
      list.append(...foreignRows(foreign.splice(0)), callRow(call, position === lead ? 'lead' : ''));
  });
  list.append(...foreignRows(foreign));
  if (cut) list.append(make('li', 'faint', 'The stack is cut here.'));
  return make('div', '', make('h3', '', title), list);
}

/** @type {string[] | undefined} */
let searchableCalls;

/**
 * Gives a test of whether any call of a stack holds `word`.
 * @type {(word: string) => (stack: ?number) => boolean}
 */
function stackMatcher(word) {
  searchableCalls ??= data.calls.map(
      (call) => [call.function, call.brief, placeOf(call, true), call.address].join('\n').toLowerCase());
  const matches = searchableCalls.map((text) => text.includes(word));
  return (stack) => stack !== null && data.stacks[stack].calls.some((call) => matches[call]);
}
