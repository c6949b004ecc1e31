# Fixtures for the tests of captures and reports, and `make fuzz-capture`.

SAMPLE_SOURCES := tests/report/sample.c src/capture/writer.c
FUZZED_SOURCES := tests/report/fuzz.c src/cli/message.c $(addprefix src/cli/frames/,play.c hitches.c trends.c) \
  $(filter-out %/report.c %/reporter.c,$(wildcard src/cli/report/*.c))
FUZZ_SECONDS ?= 60

report_FIXTURES := $(BUILD)/tests/report/forge $(BUILD)/tests/report/actor

capture_test_SOURCES := $(SAMPLE_SOURCES) $(FUZZED_SOURCES)
capture_test_FLAGS = $(COMMAND_FLAGS) -O0 -fsanitize=address,undefined -fno-sanitize-recover=all
capture_test_LIBS = $(COMMAND_LIBRARIES)

$(BUILD)/tests/report/forge: tests/report/forge.c $(SAMPLE_SOURCES) $(wildcard src/capture/*.h)
	@mkdir -p $(@D)
	$(CC) $(TEST_FLAGS) $(CFLAGS) -o $@ $(filter %.c,$^)

$(BUILD)/tests/report/fuzz: $(FUZZED_SOURCES) $(wildcard src/capture/*.h src/cli/report/*.h)
	@scripts/install-packages fuzz
	@mkdir -p $(@D)
	clang $(TEST_FLAGS) $(capture_test_FLAGS) -O1 -g -fsanitize=fuzzer -o $@ $(filter %.c,$^) $(COMMAND_LIBRARIES)

# The seed is the sample's records, without the 9 bytes before them and the 8 after.
.PHONY: fuzz-capture
fuzz-capture: $(BUILD)/tests/report/fuzz $(BUILD)/tests/report/forge
	@mkdir -p $(BUILD)/fuzz-corpus
	$(BUILD)/tests/report/forge sample | tail -c +10 | head -c -8 >$(BUILD)/fuzz-corpus/sample
	DEBUGINFOD_URLS= $< -max_total_time=$(FUZZ_SECONDS) -artifact_prefix=$(BUILD)/ $(BUILD)/fuzz-corpus

$(BUILD)/tests/report/actor: tests/report/actor.c
	@mkdir -p $(@D)
	$(CC) $(TEST_FLAGS) -O1 -g -o $@ $<
