# The programs and libraries that the command's suites run.

CLI_TESTS := $(BUILD)/tests/cli
CLI_PROGRAMS := $(addprefix $(CLI_TESTS)/,subject static static-pie own-malloc old-hash links-rival sanitized)
CLI_LIBRARIES := $(addprefix $(CLI_TESTS)/,libforward.so libidle.so)
cli_FIXTURES := $(CLI_PROGRAMS) $(CLI_LIBRARIES)

$(CLI_TESTS)/static: FIXTURE_FLAGS := -static
$(CLI_TESTS)/static-pie: FIXTURE_FLAGS := -static-pie -fPIE
$(CLI_TESTS)/own-malloc: FIXTURE_FLAGS := tests/cli/forward.c
$(CLI_TESTS)/old-hash: FIXTURE_FLAGS := tests/cli/forward.c -Wl,--hash-style=sysv
$(CLI_TESTS)/links-rival: FIXTURE_FLAGS := -l:libjemalloc.so.2
$(CLI_TESTS)/sanitized: FIXTURE_FLAGS := -fsanitize=address
# The same library, but with no malloc to export.
$(CLI_TESTS)/libidle.so: FIXTURE_FLAGS := -fvisibility=hidden

$(CLI_PROGRAMS): tests/cli/subject.c tests/cli/forward.c
	@mkdir -p $(@D)
	$(CC) $(TEST_FLAGS) $(CFLAGS) -o $@ $< $(FIXTURE_FLAGS)

$(CLI_LIBRARIES): tests/cli/forward.c
	@mkdir -p $(@D)
	$(CC) $(TEST_FLAGS) $(CFLAGS) -shared -fPIC -o $@ $< $(FIXTURE_FLAGS)

options_test_SOURCES := src/options/options.c
