# The command on macOS, for the processor that Homebrew's libraries are for.

include src/cli/darwin/sources.mk

COMMAND := $(BUILD)/poolhall
COMMAND_PACKAGES := glib-2.0 json-c
COMMAND_OBJECTS := $(DARWIN_COMMAND_SOURCES:%.c=$(BUILD)/command/%.o)
COMMAND_FLAGS = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(COMMAND_PACKAGES))) -include src/cli/darwin/glibc.h
COMMAND_LIBRARIES = $(shell pkg-config --libs $(COMMAND_PACKAGES)) -lz -lc++abi

all: $(COMMAND)

$(COMMAND): $(COMMAND_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(COMMAND_LIBRARIES)

$(BUILD)/command/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(SOURCE_FLAGS) $(COMMAND_FLAGS) $(WARNINGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/command/src/cli/report/html_assets.o: $(wildcard src/cli/report/html/*)
