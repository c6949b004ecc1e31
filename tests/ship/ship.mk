# `make test-ship`: the suites on other platforms, and the installed packages. PLATFORMS picks among the former.

PLATFORMS ?= i386 aarch64 glibc-2.17

.PHONY: test-ship platform-programs
test-ship:
	@scripts/install-packages build test ship
	@$(MAKE) --silent $(SUBMAKE_FLAGS) i386
	@status=0; export BUILD='$(BUILD)' JOBS=$(JOBS) MAKEFLAGS=; \
	  for platform in $(PLATFORMS); do tests/ship/platform $$platform || status=1; done; \
	  echo '--- Installed'; tests/run tests/ship/install_suite.sh tests/ship/steam_suite.sh || status=1; exit $$status

# What tests/ship/platform builds with another compiler. It passes UNIT_SUITES, and EXCEPT in the environment.
not_excepted = $(filter-out $(addprefix %/,$(EXCEPT)),$1)
.SECONDEXPANSION:
platform-programs: $$(call not_excepted,$$(leaks_FIXTURES) $$(check_FIXTURES)) \
  $$(addprefix $$(UNIT)/,$$(UNIT_SUITES))

$(BUILD)/tests/ship/old_game: tests/ship/old_game.c
	@mkdir -p $(@D)
	$(CC) $(PLANTED_FLAGS) -Itests -mpreferred-stack-boundary=2 $< -o $@
