# Fixtures for the tests of captures and reports.

SAMPLE_SOURCES := tests/report/sample.c src/capture/writer.c
REPORT_SOURCES := $(filter-out %/report.c %/reporter.c,$(wildcard src/cli/report/*.c)) src/cli/message.c

report_FIXTURES := $(BUILD)/tests/report/forge

$(BUILD)/tests/report/forge: tests/report/forge.c $(SAMPLE_SOURCES) $(wildcard src/capture/*.h)
	@mkdir -p $(@D)
	$(CC) $(TEST_FLAGS) -Wno-missing-field-initializers $(CFLAGS) -o $@ $(filter %.c,$^)
