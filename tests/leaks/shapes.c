// Loses one block, a list and a cycle.
#include "planted.h"

typedef struct node {
  struct node *next;
} node;

FRAME void lose_one(void) {
  LOSE(1000);
}

FRAME void lose_list(int count) {
  node *head = NULL;
  for (int i = 0; i < count; i++) {
    node *added = calloc(1, 64);
    added->next = head;
    head = added;
  }
  USE(head);
}

FRAME void lose_cycle(int count) {
  node *ring[8] = {0};
  for (int i = 0; i < count; i++) ring[i] = calloc(1, 100);
  for (int i = 0; i < count; i++) ring[i]->next = ring[(i + 1) % count];
  USE(ring);
}

int main(void) {
  lose_one();
  lose_list(10);
  lose_cycle(3);
  scrub();
  return 0;
}
