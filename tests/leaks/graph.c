// usage: graph SEED
// Links blocks at random, keeps a few, and prints the lost bytes, the lost blocks and the number of leaks as
// a plain search of the same graph finds them.
#include <stdbool.h>

#include "planted.h"

enum { NODES = 600, MOST_EDGES = 2, ROOTS = 12 };

static size_t sizes[NODES];
static int edges[NODES][MOST_EDGES];  // -1 for none
static int roots[ROOTS];
static bool leads_to[NODES][NODES];
static char *volatile kept[ROOTS];

static void search(int from, int at) {
  if (at < 0 || leads_to[from][at]) return;
  leads_to[from][at] = true;
  for (int edge = 0; edge < MOST_EDGES; edge++) search(from, edges[at][edge]);
}

FRAME void build(void) {
  char *blocks[NODES];
  for (int node = 0; node < NODES; node++) {
    sizes[node] = MOST_EDGES * sizeof(void *) + rand() % (8 << rand() % 15);
    blocks[node] = malloc(sizes[node]);
  }
  for (int node = 0; node < NODES; node++) {
    size_t words = sizes[node] / sizeof(void *);
    for (int edge = 0; edge < MOST_EDGES; edge++) {
      int to = edges[node][edge] = rand() % 2 ? rand() % NODES : -1;
      if (to >= 0) ((char **)blocks[node])[edge ? words - 1 : 0] = blocks[to] + rand() % sizes[to];
    }
  }
  for (int root = 0; root < ROOTS; root++) kept[root] = blocks[roots[root] = rand() % NODES];
}

// The first block of a cycle that nothing else leads to stands for it.
static bool is_head(int node) {
  for (int other = 0; other < NODES; other++) {
    if (leads_to[other][node] && (other < node || !leads_to[node][other])) return false;
  }
  return true;
}

int main(int argc, char **argv) {
  CHECK(argc == 2);
  srand(strtoul(argv[1], NULL, 10));
  build();
  scrub();
  for (int node = 0; node < NODES; node++) search(node, node);
  size_t bytes = 0;
  int blocks = 0;
  int heads = 0;
  for (int node = 0; node < NODES; node++) {
    bool reachable = false;
    for (int root = 0; root < ROOTS; root++) reachable |= leads_to[roots[root]][node];
    if (reachable) continue;
    bytes += sizes[node];
    blocks++;
    heads += is_head(node);
  }
  printf("%zu %d %d\n", bytes, blocks, heads);
  return 0;
}
