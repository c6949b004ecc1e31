// The flame graph: bytes by call path, callers above callees. A branch is sorted into its callees when first
// shown.

/**
 * @typedef {Amount & {stack: number, depth?: number}} Weight With a depth, only that many outer calls count.
 * @typedef {Amount & {name: string, call: ?Call, level: number, parent: ?Branch, weights: Weight[],
 *   callees?: Branch[]}} Branch
 * @typedef {{title: string, weights: Weight[]}} FlameSource
 */

/** @type {(name: string, call: ?Call, parent: ?Branch) => Branch} */
const newBranch = (name, call, parent) =>
    ({name, call, parent, level: parent ? parent.level + 1 : 0, weights: [], bytes: 0, blocks: 0});

/** @type {(branch: Branch, weight: Weight) => void} */
function addWeight(branch, weight) {
  branch.weights.push(weight);
  branch.bytes += weight.bytes;
  branch.blocks += weight.blocks;
}

/**
 * The call `level` steps in from the outermost, or a name for a gap.
 * @type {(weight: Weight, level: number) => Call | string | undefined}
 */
function stepOf(weight, level) {
  const {calls, cut} = data.stacks[weight.stack];
  if (cut && !level) return '[cut stacks]';
  const outer = level - Number(cut);
  if (outer === weight.depth) return outer < calls.length ? '[smaller sites]' : undefined;
  return outer < (weight.depth ?? calls.length) ? data.calls[calls[calls.length - 1 - outer]] : undefined;
}

/** @type {(branch: Branch) => Branch[]} */
function calleesOf(branch) {
  if (branch.callees) return branch.callees;
  /** @type {Map<string, Branch>} */
  const byName = new Map();
  for (const weight of branch.weights) {
    const step = stepOf(weight, branch.level);
    if (!step) continue;
    const call = typeof step === 'string' ? null : step;
    const name = call ? call.function ?? call.address : String(step);
    const callee = byName.get(name) ?? newBranch(name, call, branch);
    byName.set(name, callee);
    addWeight(callee, weight);
  }
  return (branch.callees = [...byName.values()].sort((one, other) => other.bytes - one.bytes));
}

/**
 * A warm hue that depends on the name alone.
 * @type {(name: string) => number}
 */
const hueOf = (name) => 8 + [...name].reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) % 41, 0);

/** @param {FlameSource[]} sources */
function flameView(sources) {
  const ROW_PIXELS = 21;
  const NARROWEST_PART = 1 / 400;
  const NARROWEST_LABELLED_PART = 1 / 40;
  const graph = make('div', 'flame');
  const summary = make('span', 'faint');
  /** @type {Branch} */
  let root;
  /** @type {Branch} */
  let focus;
  /** @type {string[]} */
  let words = [];

  /** @type {(branch: Branch, left: number, width: number) => void} */
  function addBox(branch, left, width) {
    const box =
        make('div', branch.call?.own ? 'own' : '', branch.call ? briefNameOf(branch.call) : branch.name);
    box.classList.toggle('narrow', width < NARROWEST_LABELLED_PART);
    box.classList.toggle('above', branch.level < focus.level);
    box.classList.toggle(
        'match', words.length > 0 && words.every((word) => branch.name.toLowerCase().includes(word)));
    box.style.cssText = `left:${100 * left}%;width:${100 * width}%;top:${branch.level * ROW_PIXELS}px;` +
        `--hue:${hueOf(branch.name)}`;
    box.onclick = () => show(branch);
    box.onmousemove = (event) => showTip(event, [
      branch.name, fileNameOf(branch.call?.file ?? branch.call?.module ?? ''),
      `${amountInWords(branch)}, ${percentInWords(branch.bytes, root.bytes)}`
    ]);
    graph.append(box);
  }

  /**
   * Gives the deepest level drawn.
   * @type {(branch: Branch, left: number, width: number) => number}
   */
  function addBranch(branch, left, width) {
    addBox(branch, left, width);
    let deepest = branch.level;
    for (const callee of calleesOf(branch)) {
      const part = callee.bytes / (focus.bytes || 1);
      if (part < NARROWEST_PART) break;
      deepest = Math.max(deepest, addBranch(callee, left, part));
      left += part;
    }
    return deepest;
  }

  /** @param {Branch} branch */
  function show(branch) {
    focus = branch;
    fill(graph);
    for (let above = focus.parent; above; above = above.parent) addBox(above, 0, 1);
    graph.style.height = `${(addBranch(focus, 0, 1) + 1) * ROW_PIXELS}px`;
    fill(summary, `${amountInWords(focus)}. Click a function to zoom in, or one above it to zoom out.`);
  }

  /** @param {FlameSource} source */
  function choose(source) {
    choices.forEach((choice, index) => mark(choice, 'aria-pressed', String(sources[index] === source)));
    root = newBranch(source.title, null, null);
    for (const weight of source.weights) addWeight(root, weight);
    show(root);
  }

  const choices = sources.map((source) => button(source.title, () => choose(source)));
  const search = searchBox((typed) => {
    words = typed;
    show(focus);
  });
  graph.onmouseleave = (event) => showTip(event, []);
  choose(sources[0]);
  return make('section', 'card', make('div', 'bar', ...choices, summary, search), graph);
}
