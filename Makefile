# `make` builds the library and the command. Each part keeps its own rules in a .mk file beside its code.

VERSION := 0.1.0
BUILD ?= build
CFLAGS ?= -O2 -g

WARNINGS := -Wall -Wextra -Wconversion -Werror -Wno-psabi
SOURCE_FLAGS := -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DPOOLHALL_VERSION='"$(VERSION)"' -Isrc -Iinclude

.PHONY: all clean
.DELETE_ON_ERROR:
all:

SYSTEM ?= $(shell uname -s)
ifeq ($(SYSTEM),Darwin)
include preload/darwin/darwin.mk src/cli/darwin/darwin.mk tests/macos/native/native.mk
else
include preload/library.mk preload/static.mk preload/frames/frames.mk
include $(wildcard src/cli/*.mk packaging/*.mk scripts/*.mk tests/*.mk tests/*/*.mk)
endif

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD) -name '*.d' -type f 2>/dev/null)
