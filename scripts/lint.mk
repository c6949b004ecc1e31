# `make lint`: clang-format, clang-tidy and shellcheck on all code, or on FILES="...". A file that passed
# is checked again only when it, a header that it includes or the rules change. `make format` fixes layout.
# Other .mk files add what clang-tidy needs to parse their sources to LINT_FLAGS.

CODE_FOLDERS = $(wildcard .ci docs include packaging preload scripts src tests)
FILES = $(shell find $(CODE_FOLDERS) -type f)
C_FILES = $(filter %.c %.cc %.h %.hpp,$(FILES))
FORMATTED_FILES = $(C_FILES) $(filter %.js,$(FILES))
SHELL_FILES = $(sort $(filter %.sh %.bash,$(FILES)) \
  $(shell awk 'FNR == 1 && /^.!.*[\/ ](ba)?sh$$/ { print FILENAME } { nextfile }' $(FILES) /dev/null))

# scripts/link-for-macos runs clang-tidy on these.
NEEDS_MACOS_HEADERS = $(filter-out %/macho.c %/thread_local.c,$(wildcard src/os/darwin/*.c)) preload/darwin/% \
  src/cli/darwin/system.c tests/macos/native/%

LINT := $(BUILD)/lint
LINT_RULES = scripts/lint.mk .clang-format .clang-tidy $(wildcard tests/.clang-tidy tests/*/.clang-tidy)
LINT_FLAGS += -Itests -Wall -Wextra $(patsubst -I%,-isystem %,$(shell pkg-config --cflags glib-2.0 json-c))
LINT_FLAGS.c = $(SOURCE_FLAGS) $(LINT_FLAGS)
LINT_FLAGS.cc = $(filter-out -std=%,$(LINT_FLAGS.c)) -std=gnu++17 -fsized-deallocation

.PHONY: lint lint-files format
lint:
	@scripts/install-packages build lint
	@$(MAKE) --silent --keep-going --output-sync $(SUBMAKE_FLAGS) lint-files
	@echo 'lint: clang-format, clang-tidy, shellcheck and tsc found nothing'

format:
	clang-format -i $(FORMATTED_FILES)

# Only this goal pays for finding the files.
ifneq ($(filter lint-files,$(MAKECMDGOALS)),)
lint-files: $(patsubst %,$(LINT)/%.format,$(FORMATTED_FILES)) $(patsubst %,$(LINT)/%.shellcheck,$(SHELL_FILES)) \
  $(patsubst %,$(LINT)/%.tidy,$(filter-out $(NEEDS_MACOS_HEADERS),$(filter %.c %.cc,$(C_FILES))))
endif

$(LINT)/%.format: % .clang-format
	@mkdir -p $(@D)
	clang-format --dry-run --Werror $<
	@touch $@

$(LINT)/%.shellcheck: % .shellcheckrc $(wildcard tests/lib.sh)
	@mkdir -p $(@D)
	shellcheck $<
	@touch $@

# Headers are checked through the sources that include them. A passing run only counts hidden warnings.
$(LINT)/%.tidy: % $(LINT_RULES)
	@mkdir -p $(@D)
	$(CC) $(LINT_FLAGS$(suffix $<)) -w -MM -MG -MP -MT $@ -MF $@.d $<
	clang-tidy --quiet $< -- $(LINT_FLAGS$(suffix $<)) -Wno-unknown-warning-option >$@.log 2>&1 || \
	  { cat $@.log; false; }
	@touch $@
