# The medians of each suite: a row for each allocator and a column for each benchmark.
include "results";

def measures:
  if startswith("frames") then "worst2_us", "median_us", "worst_us", "game_faults", "rss_mib"
  elif . == "startup" then "start_us", "start_kib"
  elif . == "locality" then "fresh_walk_ns", "churned_walk_ns", "pages_per_group", "rss_mib"
  elif . == "give-back" then "returned_percent", "kept_mib"
  elif . == "soak" then "early_mib", "late_mib", "rss_mib"
  else "cost", "rss_mib" end;

def heading($suite): {
  worst2_us: "worst 2%, µs", median_us: "median, µs", worst_us: "worst, µs", game_faults: "faults in frames",
  rss_mib: "peak RSS, MiB", start_us: "time, µs", start_kib: "peak RSS, KiB", fresh_walk_ns: "fresh, ns",
  churned_walk_ns: "churned, ns", pages_per_group: "pages per group", returned_percent: "returned, %",
  kept_mib: "kept, MiB", early_mib: "early RSS, MiB", late_mib: "late RSS, MiB", cost: "time, ms", own_cost: "time in ms, or own cost"
}[if . == "cost" and $suite == "commands" then "own_cost" else . end];

def cell($allocator; $measure):
  if .medians[$allocator] or (.allocators | index([$allocator]) | not) then .medians[$allocator][$measure] | figure
  else "failed" end;

def speed($allocator): map(ratio(.medians.glibc.cost; .medians[$allocator].cost)) | geometric_mean | times;

def table_of($measure):
  .[0].suite as $suite | ($measure == "cost") as $ranked
  | markdown_table(["\($suite): \($measure | heading($suite))", .[].name, (select($ranked) | "mean speed")];
      allocators[] as $allocator
      | [$allocator, (.[] | cell($allocator; $measure)), (select($ranked) | speed($allocator))]);

# A lone benchmark needs one table, with a column for each measure.
def table_of_one:
  .[0] | .suite as $suite | [$suite | measures] as $measures
  | markdown_table([(distinct(.suite, .name) | join("/")), ($measures[] | heading($suite))];
      .allocators[] as $allocator | [$allocator, cell($allocator; $measures[])]);

def tables: suites | if length == 1 then table_of_one else table_of(.[0].suite | measures) end;
