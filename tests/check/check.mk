# Programs that misuse the heap, for the tests of check and --forgive.

check_FIXTURES = $(patsubst %.c,$(BUILD)/%,$(wildcard tests/check/*.c)) $(DROPIN_CASES)
LINT_FLAGS += -Wno-unknown-attributes

$(BUILD)/tests/check/%: tests/check/%.c tests/check/frames.h tests/dropin/case.h
	@mkdir -p $(@D)
	$(CC) $(TEST_FLAGS) -O2 -g -fno-builtin -w -o $@ $<
