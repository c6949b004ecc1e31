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
  const [lead, ...outer] = callsOf(stack).slice(data.stacks[stack].lead);
  const callers =
      outer.filter((call) => call.own === lead.own && call.brief !== '_start').slice(0, MAX_CALLERS);
  const place = lead && [placeOf(lead, false), ...callers.map(briefNameOf)].join(' ← ');
  return make('span', 'site', make('span', 'name', leadNameOf(stack)), make('span', 'place', place));
}

/** @type {(title: string, stack: ?number) => Content} */
function stackView(title, stack) {
  if (stack === null || !data.stacks[stack].calls.length) return null;
  const {lead, cut} = data.stacks[stack];
  const rows = callsOf(stack).map((call, position) => {
    const name = make('span', 'name', call.function ?? call.address, call.inlined && ' (inlined)');
    const look = position === lead ? 'lead' : call.own ? '' : 'faint';
    return make('li', look, name, make('span', 'place', placeOf(call, true)));
  });
  const end = cut && make('li', 'faint', 'The stack is cut here.');
  return make('div', '', make('h3', '', title), make('ol', 'stack', ...rows, end));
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
