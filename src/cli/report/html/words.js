// How the page spells numbers, sizes and times.

const wholeNumbers = new Intl.NumberFormat('en', {maximumFractionDigits: 0});

/** @type {(number: number) => string} */
const numberInWords = (number) => wholeNumbers.format(number);

/** @type {(count: number, singular: string) => string} */
const countInWords = (count, singular) => `${numberInWords(count)} ${singular}${count === 1 ? '' : 's'}`;

/** @type {(part: number, whole: number) => string} */
const percentInWords = (part, whole) => `${(whole ? (100 * part) / whole : 0).toFixed(1)}%`;

/** @type {(size: Amount) => string} */
const amountInWords = (size) => `${bytesInWords(size.bytes)} in ${countInWords(size.blocks, 'block')}`;

/** @type {(bytes: number) => string} */
function bytesInWords(bytes) {
  const EXACT_BELOW = 10000;  // small leaks are recognised by their size
  if (Math.abs(bytes) < EXACT_BELOW) return `${numberInWords(bytes)} B`;
  const power = Math.max(1, Math.floor(Math.log2(Math.abs(bytes)) / 10));
  const scaled = bytes / 1024 ** power;
  return `${scaled.toFixed(Math.abs(scaled) < 10 ? 2 : 1)} ${'KMGTPEZ'[power - 1]}iB`;
}

/** @type {(ms: number) => string} */
function timeInWords(ms) {
  if (ms < 1000) return `${ms.toFixed(ms < 10 ? 2 : 1)} ms`;
  if (ms < 60000) return `${(ms / 1000).toFixed(2)} s`;
  return clockInWords(ms, 0);
}

/**
 * As 1:02:03.4.
 * @type {(ms: number, decimals: number) => string}
 */
function clockInWords(ms, decimals) {
  const seconds = Number((ms / 1000).toFixed(decimals));
  const minutes = Math.floor(seconds / 60);
  const tail = (seconds % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, '0');
  if (minutes < 60) return `${minutes}:${tail}`;
  return `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, '0')}:${tail}`;
}

/** @type {(path: string) => string} */
const fileNameOf = (path) => path.slice(path.lastIndexOf('/') + 1);

/** @type {(thread: ?Thread) => string} */
function threadInWords(thread) {
  if (!thread) return '';
  return thread.id === report.process.pid ? 'main' : thread.name ?? String(thread.id);
}

/** @type {<T>(items: T[], measure: (item: T) => number) => number} */
const sumOf = (items, measure) => items.reduce((sum, item) => sum + measure(item), 0);

/** @type {<T>(items: T[], measure: (item: T) => number) => number} */
const mostOf = (items, measure) => items.reduce((most, item) => Math.max(most, measure(item)), 0);
