# The library on macOS. Apple's make is version 3.81.

LIBRARY := $(BUILD)/libpoolhall.dylib
GLIBC_WRAPPERS := $(addprefix preload/,inspect.c loader.c malloc.c old_signals.c threads.c)
LIBRARY_SOURCES := $(filter-out $(GLIBC_WRAPPERS),$(wildcard preload/*.c)) \
  $(wildcard preload/darwin/*.c src/os/*.c src/os/darwin/*.c src/options/*.c src/heap/*.c src/capture/*.c \
    src/engine/*.c src/track/*.c src/track/*/*.c)
LIBRARY_OBJECTS := $(LIBRARY_SOURCES:%.c=$(BUILD)/library/%.o)

# One file serves native games and those under Rosetta, whose launcher may be either.
ARCHITECTURES ?= -arch arm64 -arch x86_64
export MACOSX_DEPLOYMENT_TARGET ?= 14.0

# Tools are reached by tail calls, so the library is always optimised. src/os/darwin/thread_local.h explains
# the emulation.
LIBRARY_FLAGS := -O2 -fvisibility=hidden -femulated-tls -D__DARWIN_NON_CANCELABLE=1 -D_FORTIFY_SOURCE=0 \
  -fno-builtin-malloc -fno-builtin-calloc -fno-builtin-free -fno-builtin-realloc

.PHONY: library
all library: $(LIBRARY)

$(BUILD)/library/%.o: %.c preload/darwin/darwin.mk
	@mkdir -p $(@D)
	$(CC) $(ARCHITECTURES) $(SOURCE_FLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(LIBRARY_FLAGS) -MMD -MP -c $< -o $@

$(LIBRARY): $(LIBRARY_OBJECTS)
	$(CC) $(ARCHITECTURES) $(CFLAGS) $(LDFLAGS) -dynamiclib -Wl,-dead_strip -Wl,-install_name,@rpath/$(@F) $^ -o $@
