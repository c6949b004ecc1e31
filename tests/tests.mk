# `make test`: installs what is missing, then builds and runs every suite. ONLY=TEXT keeps the suites whose
# path holds TEXT (or any of several words).
#
# Other .mk files describe their tests with these variables:
#   NAME_test_SOURCES   further sources or objects of tests/unit/NAME_test.c
#   NAME_test_FLAGS     its further compiler flags
#   NAME_test_LIBS      its further linker flags
#   UNIT_VARIANTS       further builds of unit tests, as NAME_test.tsan, NAME_test.ubsan or NAME_test.asan
#   AREA_FIXTURES       what to build before the shell suites in tests/AREA/ run
#   SERIAL_SUITES       suites that need the machine alone, as tests/AREA/NAME_test.sh or NAME_test
#   TEST_PACKAGE_GROUPS further groups of scripts/packages.txt to install

JOBS ?= $(shell nproc)
# A second make sees the packages that the first one installed.
SUBMAKE_FLAGS = --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))

UNIT := $(BUILD)/tests/unit
TEST_FLAGS = $(SOURCE_FLAGS) -Itests -Wall -Wextra -pthread
SANITIZE.tsan := -fsanitize=thread
SANITIZE.ubsan := -fsanitize=undefined -fno-sanitize-recover=all
SANITIZE.asan := -fsanitize=address
PROJECT_HEADERS := $(shell find $(wildcard include preload src tests) -name '*.h')

ALL_SUITES = $(wildcard tests/*/*_test.sh) $(patsubst tests/unit/%.c,$(UNIT)/%,$(wildcard tests/unit/*_test.c)) \
  $(addprefix $(UNIT)/,$(UNIT_VARIANTS))
suites_holding = $(foreach suite,$(ALL_SUITES),$(if $(findstring $1,$(suite:$(BUILD)/%=%)),$(suite)))
SUITES = $(if $(ONLY),$(sort $(foreach text,$(ONLY),$(call suites_holding,$(text)))),$(ALL_SUITES))
FIXTURES = $(foreach area,$(patsubst tests/%/,%,$(dir $(filter %.sh,$(SUITES)))),$($(area)_FIXTURES))
SERIAL = $(filter $(SERIAL_SUITES) $(addprefix $(UNIT)/,$(SERIAL_SUITES)),$(SUITES))

.PHONY: test test-programs
test:
	@scripts/install-packages build test $(TEST_PACKAGE_GROUPS)
	@$(MAKE) --silent $(SUBMAKE_FLAGS) test-programs
	@BUILD='$(BUILD)' JOBS=$(JOBS) tests/run $(filter-out $(SERIAL),$(SUITES)) --serial $(SERIAL)

.SECONDEXPANSION:
test-programs: all $$(SUITES) $$(FIXTURES)

# The stem is NAME_test, or NAME_test.VARIANT.
$(UNIT)/%: tests/unit/$$(basename $$*).c $$($$(basename $$*)_SOURCES) $(PROJECT_HEADERS)
	@mkdir -p $(@D)
	$(CC) $(TEST_FLAGS) $(CFLAGS) $(SANITIZE$(suffix $*)) $($(basename $*)_FLAGS) -o $@ \
	  $(filter %.c %.o %.a,$^) $($(basename $*)_LIBS) $(UNIT_LINK_FLAGS) -lcmocka
