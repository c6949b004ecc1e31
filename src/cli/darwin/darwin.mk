# The command on macOS, for the processor that Homebrew's libraries are for.

include src/cli/darwin/sources.mk

COMMAND := $(BUILD)/poolhall
COMMAND_PACKAGES := glib-2.0 json-c
COMMAND_OBJECTS := $(DARWIN_COMMAND_SOURCES:%.c=$(BUILD)/command/%.o)
COMMAND_FLAGS = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(COMMAND_PACKAGES))) -include src/cli/darwin/glibc.h
COMMAND_LIBRARIES = $(shell pkg-config --libs $(COMMAND_PACKAGES)) -lz -lc++abi

include src/cli/rules.make

$(BUILD)/command/src/cli/report/html_assets.o: $(wildcard src/cli/report/html/*)
