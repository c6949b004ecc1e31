# The benchmark programs, which link nothing of poolhall, and `make bench`.

# Without these the compiler may remove a malloc and its free.
REAL_MALLOC_FLAGS := $(addprefix -fno-builtin-,malloc calloc realloc free)
BENCH_CC = $(CC) $(SOURCE_FLAGS) -Wall -Wextra $(CFLAGS) $(REAL_MALLOC_FLAGS) -pthread
BENCH_PROGRAMS := $(addprefix $(BUILD)/bench/,frames throughput locality give_back soak startup condition many_blocks)

.PHONY: bench-programs
bench-programs: $(BENCH_PROGRAMS) $(BUILD)/bench/trivial $(BUILD)/bench/empty.so

$(BUILD)/bench/frames: tests/bench/scenes.c tests/bench/scenes.h
$(BENCH_PROGRAMS): $(BUILD)/bench/%: tests/bench/%.c tests/bench/bench.c tests/bench/bench.h
	@mkdir -p $(@D)
	$(BENCH_CC) $(filter %.c,$^) -o $@

$(BUILD)/bench/trivial: tests/bench/trivial.c
	@mkdir -p $(@D)
	$(BENCH_CC) $< -o $@

# What it costs to preload any library at all.
$(BUILD)/bench/empty.so:
	@mkdir -p $(@D)
	$(CC) -shared -nostdlib -x c /dev/null -o $@

# docs/benchmarks.md describes the variables. Make passes those given on its command line on to the scripts.
RESULTS ?= $(BUILD)/bench/results
PLOT ?= $(BUILD)/bench/frames.svg

.PHONY: bench bench-summary bench-plot
bench:
	@scripts/install-packages build bench >&2
	@$(MAKE) --silent $(SUBMAKE_FLAGS) all bench-programs >&2
	@BUILD='$(BUILD)' RESULTS='$(RESULTS)' tests/bench/run $(ONLY)

bench-summary:
	@tests/bench/summarise '$(RESULTS)'/*/*.json

bench-plot:
	@tests/bench/plot '$(PLOT)' '$(RESULTS)'/frames/*.json

bench_FIXTURES = bench-programs

# This one links the engine's allocators.
bench-programs: $(BUILD)/bench/engine
$(BUILD)/bench/engine: tests/bench/engine.cc $(wildcard include/*.h* include/*/*.h) $(ENGINE_LIBRARY)
	@mkdir -p $(@D)
	$(CXX) -std=gnu++17 -Iinclude $(CFLAGS) $(REAL_MALLOC_FLAGS) -pthread $< $(ENGINE_LIBRARY) -o $@
