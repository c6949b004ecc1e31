# Reads what `poolhall compare --json` stored as SUITE/NAME.json, and does arithmetic and formatting on it.

# `cost` is the figure by which whole runs are ranked: the program's own if it prints one, or else its time
# in milliseconds. Minetest's wall time moves in half-second steps, so its CPU time stands in.
def medians_of($name):
  .measures | map_values(.median) | select(length > 0)
  | .rss_mib = .peak_rss_bytes / 1048576
  | .cost //= 1000 * if $name == "minetest" or $name == "godot-window" then .cpu_seconds else .wall_seconds end;

# Gives [{suite, name, allocators, medians: {ALLOCATOR: {MEASURE: NUMBER}}}]. One that failed has no medians.
def read_results: [
  inputs | (input_filename | rtrimstr(".json") | split("/")[-2:]) as [$suite, $name]
  | {$suite, $name, allocators: [.contenders[].name],
     medians: (.contenders | map({key: .name, value: medians_of($name)}) | from_entries)}
];

def distinct(f): reduce f as $item ([]; if any(. == $item) then . else . + [$item] end);
def allocators: distinct(.[].allocators[]);
def suites: distinct(.[].suite)[] as $suite | map(select(.suite == $suite));

def ratio($a; $b): if $a and $b and $b > 0 then $a / $b else null end;
# A mean over only some of the benchmarks would not be comparable.
def geometric_mean: if length > 0 and all then map(log) | add / length | exp else null end;

def decimals($places):
  (fabs * pow(10; $places) | round | tostring) as $digits
  | (("0" * ($places + 1 - ($digits | length)) // "") + $digits) as $padded
  | (if . < 0 and $digits != "0" then "-" else "" end) + $padded[:-$places] + "." + $padded[-$places:];

def figure: if . == null then "-" elif fabs >= 100 or . == round then round | tostring else decimals(1) end;
def times: if . == null then "-" else decimals(2) + "x" end;

# The first column is set to the left and the others to the right, so the source reads as a table too.
def markdown_table($head; rows):
  [$head, rows] as $lines
  | ($lines | transpose | map(map(length) + [3] | max)) as $widths
  | def line: to_entries | map((" " * ($widths[.key] - (.value | length)) // "") as $gap
      | if .key == 0 then .value + $gap else $gap + .value end) | "| " + join(" | ") + " |";
    ($head | line), (["-" * $widths[0], ($widths[1:][] | "-" * (. - 1) + ":")] | line), ($lines[1:][] | line), "";
