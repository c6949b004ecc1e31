// Where the memory sits: size classes, and the game's tags and pools.

/** @type {(classes: SizeClass[]) => HTMLElement} */
function sizeClassesView(classes) {
  const freeSlots = (/** @type {SizeClass} */ row) => row.slots - row.blocks;
  return tableView({
    title: 'Size classes',
    rows: [...classes].sort((one, other) => (one.size ?? Infinity) - (other.size ?? Infinity)),
    columns: [
      {
        title: 'Slot',
        value: (row) => row.size ?? Infinity,
        show: (row) => (row.size ? `${numberInWords(row.size)} B` : 'larger'),
      },
      numberColumn('Blocks', (row) => row.blocks),
      numberColumn('Free slots', freeSlots),
      meterColumn('Asked for', classes, (row) => row.bytes),
      meterColumn('Reserved', classes, (row) => row.reserved_bytes),
      shareColumn('Fragmentation', freeSlots, (row) => row.slots),
    ],
    texts: (row) => [String(row.size ?? 'larger')],
    summary: (rows) => `${bytesInWords(sumOf(rows, (row) => row.bytes))} asked for, in ` +
        `${bytesInWords(sumOf(rows, (row) => row.reserved_bytes))} reserved`,
    aside: 'Fragmentation is the share of slots that are free but pinned by a live neighbour. ' +
        'A slot includes what tracking adds to its block.',
  });
}

/** @type {(title: string, bytesOf: (row: Allocator) => ?number) => Column<Allocator>} */
const optionalBytesColumn = (title, bytesOf) => ({
  ...numberColumn(title, (row) => bytesOf(row) ?? 0, (bytes) => (bytes ? bytesInWords(bytes) : '')),
  optional: true,
});

/** @type {(allocators: Allocator[]) => HTMLElement} */
const allocatorsView = (allocators) => tableView({
  title: 'Tags, pools and arenas',
  rows: [...allocators].sort((one, other) => other.bytes - one.bytes),
  columns: [
    {title: 'Name', value: (row) => row.name ?? '', look: 'wide'},
    wordsColumn('Kind', (row) => row.kind),
    optionalBytesColumn('Slot', (row) => row.size),
    meterColumn('In use', allocators, (row) => row.bytes),
    optionalBytesColumn('Peak', (row) => row.peak_bytes),
    optionalBytesColumn('Soft budget', (row) => row.soft_budget),
    optionalBytesColumn('Hard budget', (row) => row.hard_budget),
    {...numberColumn('Failures', (row) => row.failures), optional: true},
    optionalBytesColumn('Reserved', (row) => row.reserved_bytes),
    shareColumn('Unused', (row) => Math.max(0, row.reserved_bytes - row.bytes), (row) => row.reserved_bytes),
  ],
  summary: (rows) => numberInWords(rows.length),
  pageRows: 20,
});

function heapView() {
  const {allocators, size_classes: classes} = report;
  return make(
      'div', '', allocators.length > 0 && allocatorsView(allocators),
      classes.length > 0 && sizeClassesView(classes));
}
