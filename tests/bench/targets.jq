# The project's targets, each as a row: what is measured, the figure, the target and whether it is met.
# A row is left out when the results lack what it needs.
include "results";

def ours($measure): .medians.poolhall[$measure];

# How many times smaller our figure is than theirs.
def lead_over($allocator; $measure): ratio(.medians[$allocator][$measure]; ours($measure));

def lead_over_best($measure):
  (.medians | del(.empty) | to_entries | map(select(.key | startswith("poolhall") | not))
   | min_by(.value[$measure]).key // empty) as $best
  | {value: lead_over($best; $measure), note: "\(.name), \($best)"};

def row($what; $shown; $target; $met):
  [$what, $shown + if .note then " (\(.note))" else "" end, $target, if $met then "met" else "MISSED" end];

def at_least($what; $target): select(.value) | row($what; .value | times; "at least \($target)x"; .value >= $target);
def at_most($what; $target; $unit):
  select(.value) | row($what; (.value | figure) + $unit; "at most \($target)\($unit)"; .value <= $target);

def mean(f): {value: (map(f) | geometric_mean)};
def least(f): map(f | select(.value)) | min_by(.value);
def most(f): map(f | select(.value)) | max_by(.value);
def named(f): {value: f, note: .name};

def frames_targets:
  (mean(lead_over_best("worst2_us").value) | at_least("worst 2% against the best rival, mean"; 3)),
  (least(lead_over_best("worst2_us")) | at_least("worst 2% against the best rival, least"; 1.2)),
  (mean(lead_over("jemalloc"; "median_us")) | at_least("median frame against jemalloc, mean"; 2));

def throughput_targets:
  (mean(lead_over("glibc"; "cost")) | at_least("against glibc, mean"; 2)),
  (mean(lead_over("jemalloc"; "cost")) | at_least("against jemalloc, mean"; 2)),
  ((allocators[] | select(startswith("mimalloc"))) as $mimalloc
   | mean(lead_over($mimalloc; "cost")) | at_least("against \($mimalloc), mean"; 1)),
  (least(lead_over_best("cost")) | at_least("against the best rival, least"; 0.95));

def games_targets:
  (mean(lead_over("glibc"; "cost")) | at_least("against glibc, mean"; 1.12)),
  (least(lead_over_best("cost")) | at_least("against the best rival, least"; 1)),
  (least(select(.name | IN("wesnoth", "godot", "openttd")) | named(lead_over("jemalloc"; "cost")))
   | at_least("wesnoth, godot and openttd against jemalloc, least"; 1));

def percent_more($value; $base): 100 * ((ratio($value; $base) // empty) - 1);

def startup_targets:
  (most(named(percent_more(ours("start_us"); .medians.glibc.start_us))) | at_most("time over glibc's, most"; 5; "%")),
  (most(named(ours("start_kib") - (.medians.glibc.start_kib // empty))) | at_most("RSS over glibc's, most"; 1024; " KiB"));

def memory_target:
  most(named(ours("rss_mib") - 1.1 * (.medians.glibc.rss_mib // empty)))
  | at_most("peak RSS over 1.1x glibc's, most"; 24; " MiB");

def tracked($measure): .medians["poolhall-leaks"][$measure];
def slowdown_at_most($target):
  .name as $name | {value: ratio(tracked("cost"); .medians.glibc.cost)}
  | row("\($name) against glibc"; .value | times; "at most \($target)x"; .value != null and .value <= $target);

# The report's time is not taken apart from that of tracking, so it is an upper bound.
def leaks_targets:
  .[] | if .name != "many-blocks" then slowdown_at_most(if .name == "lua" then 1.5 else 1.15 end)
  else select(tracked("cost")) |
    ({value: ((tracked("cost") - ours("cost")) / 1000)} | at_most("report for 10 million blocks"; 5; " s")),
    ({value: (tracked("bytes_per_block") - .medians.glibc.bytes_per_block)} | at_most("a block over glibc's"; 16; " bytes"))
  end;

def over_glibc($variant): ratio(.medians[$variant].cost; .medians.glibc.cost);
def ratio_at_most($what; $target): select(.value) | row($what; .value | times; "at most \($target)x"; .value <= $target);

# With default options, check's three queues hold up to 17 MiB.
def check_targets:
  map(select(.name != "lua")) as $games
  | (.[] | select(.medians["poolhall-check"] and .medians["poolhall-forgive"] | not) | [.name, "failed", "runs", "MISSED"]),
    ($games | most(named(over_glibc("poolhall-check"))) | ratio_at_most("check on the games against glibc, most"; 1.5)),
    (.[] | select(.name == "lua") | {value: over_glibc("poolhall-check")} | ratio_at_most("check on lua against glibc"; 2.5)),
    (most(named((.medians["poolhall-check"].rss_mib // empty) - 2 * (.medians.glibc.rss_mib // empty)))
     | at_most("check's peak RSS over 2x glibc's, most"; 17; " MiB")),
    ($games | most(named(over_glibc("poolhall-forgive"))) | ratio_at_most("forgive on the games against glibc, most"; 1));

def targets_of($suite):
  if $suite | startswith("frames") then frames_targets, memory_target
  elif $suite == "throughput" or $suite == "commands" then throughput_targets, memory_target
  elif $suite == "games" then games_targets, memory_target
  elif $suite == "leaks" then leaks_targets
  elif $suite == "check" then check_targets
  elif $suite == "timeline" then
    .[] | .name as $name | {value: over_glibc("poolhall-frames")}
    | if .value then ratio_at_most("\($name) against glibc"; 1.2) else [$name, "failed", "runs", "MISSED"] end
  elif $suite == "startup" then startup_targets
  elif $suite == "give-back" then most(named(100 - ours("returned_percent"))) | at_most("kept after 10 s, most"; 10; "%")
  elif $suite == "soak" then
    ({value: (.[0] | percent_more(ours("late_mib"); ours("early_mib")))} | at_most("growth of RSS"; 2; "%")), memory_target
  else memory_target end;

def failures: .[] | select(.medians.poolhall | not) | [.name, "failed", "runs", "MISSED"];

def targets:
  [map(select(.suite == "check" or (.allocators | index(["poolhall"])))) | suites | .[0].suite as $suite
   | [$suite] + if $suite == "check" or all(.medians.poolhall) then targets_of($suite) else failures end] as $rows
  | select($rows != []) | markdown_table(["suite", "measure", "poolhall", "target", ""]; $rows[]);
