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

function heapView() {
  return make('div', '', report.size_classes.length > 0 && sizeClassesView(report.size_classes));
}
