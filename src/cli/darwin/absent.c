// What the command has on Linux alone.

#include "cli/leaks/ancestry.h"
#include "cli/subcommand.h"

const subcommand check_subcommand = {.name = "check"};
const subcommand frames_subcommand = {.name = "frames"};
const subcommand snapshot_subcommand = {.name = "snapshot"};
const subcommand top_subcommand = {.name = "top"};
const subcommand compare_subcommand = {.name = "compare"};
const subcommand stopwatch_subcommand = {.name = "stopwatch"};
const subcommand probe_subcommand = {.name = "probe"};

// Without /proc any process may be a game's child, so each gets files of its own and none is overwritten.
ancestry ancestry_of(uint64_t pid) {
  (void)pid;
  return (ancestry){.under_a_game = true};
}

int ancestry_reopen(uint64_t pid, uint64_t device, uint64_t inode) {
  (void)pid, (void)device, (void)inode;
  return -1;
}
