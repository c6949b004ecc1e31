// The shape of what html.c puts into the page. `report` is the JSON report, with each stack as an index into
// `stacks`.

/**
 * @typedef {{bytes: number, blocks: number}} Amount
 * @typedef {{id: number, name: ?string}} Thread
 * @typedef {Amount & {site: number, stack: number, tag: ?string, thread: ?Thread, first_ms: number,
 *     last_ms: number}} Site
 * @typedef {Site & {direct: Amount, leak: Amount, holds: (Amount & {site: number})[],
 *     system_module: ?string}} LostSite
 * @typedef {{kind: string, message: string, count: number, noticed: ?string, time_ms: number,
 *     thread: ?Thread, tag: ?string, blamed: 'stack' | 'allocated', stack: number, allocated: ?number,
 *     freed: ?number}} Misuse
 * @typedef {Amount & {size: ?number, slots: number, reserved_bytes: number}} SizeClass
 * @typedef {{name: ?string, kind: string, size: ?number, bytes: number, reserved_bytes: number,
 *     peak_bytes: number, failures: number, soft_budget: ?number, hard_budget: ?number}} Allocator
 */

/**
 * A period holds sums over one frame or several.
 * @typedef {{allocations: number, allocated_bytes: number, frees: number, freed_bytes: number,
 *     kept_bytes: number, live_bytes: number, resident_bytes: number, faults: number, ms: number,
 *     slow_ms: number, cpu_ms: number, present_ms: number}} Figures
 * @typedef {Figures & {index: number, frames: number, start_ms: number, longest_ms: number}} Period
 * @typedef {Amount & {frees: number, usual_blocks: number, stack: number}} Culprit
 * @typedef {Period & {cause: string, verdict: string, sites: Culprit[]}} WorstFrame
 * @typedef {{source: ?string, count: number, sliced: boolean, budget_ms: number, over_budget: number,
 *     median_ms: number, low_1_percent_ms: number, worst_ms: number, ordinary: Figures,
 *     worst: WorstFrame[]}} Frames
 * @typedef {Amount & {stack: number, bytes_per_second?: number, first_frame?: number,
 *     points?: number[]}} Growth
 * @typedef {Amount & {blocks_per_frame: number, stack: number}} BusySite
 * @typedef {{frame_allocator: (BusySite & {peak_frame_bytes: number})[],
 *     pool: (BusySite & {size: number, prewarm: number})[]}} Advice
 */

/**
 * @typedef {object} Report
 * @property {{pid: number, scanned: boolean, checked: boolean, allocations: number,
 *     peak_bytes: ?number}} process
 * @property {{lost: Amount, reachable?: Amount, live?: Amount, suppressed: Amount, errors: number,
 *     suppressed_errors: number}} totals
 * @property {Misuse[]} errors
 * @property {LostSite[]} lost
 * @property {Growth[]} growing
 * @property {Site[]} [reachable]
 * @property {Site[]} [live]
 * @property {Frames} frames
 * @property {Advice} [advice]
 * @property {SizeClass[]} size_classes
 * @property {Allocator[]} allocators
 */

/**
 * A call is `own` if it is the game's code, and no container or allocator. A stack's calls go from the
 * innermost out, and `lead` is a position among them. Unlisted sites share the outermost `depth` calls.
 * @typedef {{function: ?string, brief: ?string, address: string, file: ?string, line: ?number,
 *     module: ?string, inlined: boolean, own: boolean}} Call
 * @typedef {{lead: number, cut: boolean, calls: number[]}} Stack
 * @typedef {Amount & {sites: number, stack: number, depth: number}} Unlisted
 */

/**
 * @typedef {object} PageData
 * @property {Report} report
 * @property {number} leak_count
 * @property {{lost: Unlisted[], kept: Unlisted[], growing: Unlisted[]}} unlisted
 * @property {Period[]} timeline
 * @property {Stack[]} stacks
 * @property {Call[]} calls
 * @property {{program: ?string, ending: string, notes: string[]}} wording
 */

/** @type {PageData} */
const data = JSON.parse(document.getElementById('data')?.textContent ?? '');
const report = data.report;
const keptSites = report.reachable ?? report.live ?? [];
const keptTitle = report.process.scanned ? 'Reachable' : 'Live';
const frameNoun = report.frames.sliced ? 'Slice' : 'Frame';
