# The preloaded library.

PROCESSOR := $(shell $(CC) $(CFLAGS) -dM -E -x c /dev/null | sed -nE 's/^.define __(x86_64|i386|aarch64)__ .*/\1/p')
LIBRARY := $(BUILD)/libpoolhall.so
HEAP_SOURCES := $(wildcard src/os/*.c src/os/linux/*.c src/options/*.c src/heap/*.c)
LIBRARY_SOURCES := $(HEAP_SOURCES) $(wildcard preload/*.c src/capture/*.c src/engine/*.c src/track/*.c src/track/*/*.c)
LIBRARY_OBJECTS := $(LIBRARY_SOURCES:%.c=$(BUILD)/library/%.o)

# The wrappers of dlopen and syscall must end in tail calls, so the library is always optimised.
LIBRARY_FLAGS := -O2 -fPIC -fvisibility=hidden -ftls-model=initial-exec -fno-plt -fcf-protection=none \
  -fno-builtin-malloc -fno-builtin-calloc -fno-builtin-free -ffunction-sections
# A 32-bit game may keep its stack aligned to 4 bytes only, and without SSE2 64-bit atomics use its x87 stack.
LIBRARY_FLAGS += -U_FORTIFY_SOURCE $(if $(filter i386,$(PROCESSOR)),-msse2 -mfpmath=sse -mstackrealign)
# initfirst makes our fork handlers the innermost. Binding at load keeps the loader off small stacks.
# Each segment left out is a system call less for every process that starts.
LIBRARY_LINK_FLAGS := -shared -Wl,--hash-style=gnu,--version-script=preload/exports.map,--gc-sections \
  -Wl,-z,initfirst,-z,now,-z,nodelete,-z,noseparate-code,-z,defs

all: $(LIBRARY)

$(BUILD)/library/%.o: %.c preload/library.mk
	@mkdir -p $(@D)
	$(CC) $(SOURCE_FLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(LIBRARY_FLAGS) -MMD -c $< -o $@

$(LIBRARY): $(LIBRARY_OBJECTS) preload/exports.map
	$(CC) $(CFLAGS) $(LDFLAGS) $(LIBRARY_LINK_FLAGS) $(LIBRARY_OBJECTS) -o $@
