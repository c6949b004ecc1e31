# Fixtures for the tests of the page, the trace and CSV.

html_FIXTURES := $(BUILD)/tests/html/forge_hour $(BUILD)/tests/report/forge

$(BUILD)/tests/html/forge_hour: tests/html/forge_hour.c tests/report/sample.c src/capture/writer.c \
  $(wildcard src/capture/*.h)
	@mkdir -p $(@D)
	$(CC) $(TEST_FLAGS) $(CFLAGS) -o $@ $(filter %.c,$^)
