// The table through which ph_pool_free finds a ticket. It is indexed by address modulo its size, and doubles
// until no two rows want one entry. A slot whose row has lost its entry takes the slow path.

#include "engine/pool.h"

enum { ROW_BITS = 12, ROW_BYTES = 1 << ROW_BITS };

// The table may have this many entries, and more for each row.
enum { ENTRIES_ANYWAY = 1024, ENTRIES_PER_ROW = 16 };

_Alignas(2) const char ticket_marks[MARK_COUNT];

size_t pool_row_length(const pool *self) {
  return (ROW_BYTES - 1) / self->stride + 1;
}

static void publish(pool *self, row_table *table) {
  table->older = self->table;
  self->table = table;
  // These pair with the acquires in ph_pool_free.
  __atomic_store_n(&self->fast.rows, &table->rows[0], __ATOMIC_RELEASE);
  __atomic_store_n(&self->fast.row_mask, table->count - 1, __ATOMIC_RELEASE);
}

static row_table *new_table(const pool *self, size_t count) {
  row_table *table = own_alloc(1, sizeof *table + count * sizeof *table->rows);
  if (!table) return NULL;
  table->count = count;
  for (size_t entry = 0; entry < count; entry++) table->rows[entry] = self->nowhere;
  return table;
}

bool pool_rows_start(pool *self) {
  size_t length = self->careful ? 1 : pool_row_length(self);
  self->fast.reciprocal = self->careful ? 0 : ((uint64_t)1 << 32) / self->stride + 1;
  self->nowhere = own_alloc(length, sizeof *self->nowhere);
  if (!self->nowhere) return false;
  for (size_t i = 0; i < length; i++) self->nowhere[i] = TICKET_MARK(MARK_NOTHING);
  row_table *table = new_table(self, 1);
  if (table) publish(self, table);
  return table;
}

// Gives false if a row found its entry taken.
static bool enter(const pool *self, row_table *table, pool_chunk *added) {
  bool all = true;
  uintptr_t first = (uintptr_t)added->first;
  for (size_t index = 0; index < added->count;) {
    uintptr_t row = (first + index * self->stride) >> ROW_BITS;
    // Only a buffer starts late in a row. Its first row would lie before the tickets.
    if (((first + index * self->stride) & (ROW_BYTES - 1)) < self->stride) {
      ph_ticket_ **entry = &table->rows[row & (table->count - 1)];
      all &= *entry == self->nowhere;
      // Pairs with the acquire in ph_pool_free.
      __atomic_store_n(entry, &added->tickets[index], __ATOMIC_RELEASE);
    }
    index = (((row + 1) << ROW_BITS) - first + self->stride - 1) / self->stride;
  }
  return all;
}

void pool_rows_add(pool *self, pool_chunk *added) {
  if (self->careful || enter(self, self->table, added)) return;
  size_t rows = self->capacity * self->stride / ROW_BYTES + 1;
  size_t most = ENTRIES_ANYWAY + ENTRIES_PER_ROW * min_size(rows, self->capacity);
  row_table *best = NULL;
  bool all = false;
  size_t count = max_size(2 * self->table->count, (size_t)2 << floor_log2(min_size(rows, self->capacity)));
  for (; !all && count <= most; count *= 2) {
    row_table *table = new_table(self, count);
    if (!table) break;
    all = true;
    FOR_EACH_CHUNK(each, self) all &= enter(self, table, each);
    own_free(best);
    best = table;
  }
  if (best) publish(self, best);
}

void pool_rows_remove(pool *self, const pool_chunk *removed) {
  for (size_t entry = 0; entry < self->table->count; entry++) {
    ph_ticket_ **row = &self->table->rows[entry];
    if ((uintptr_t)*row - (uintptr_t)removed->tickets < removed->count * sizeof **row) *row = self->nowhere;
  }
}

void pool_rows_finish(pool *self) {
  while (self->table) {
    row_table *older = self->table->older;
    own_free(self->table);
    self->table = older;
  }
  own_free(self->nowhere);
}
