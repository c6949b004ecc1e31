# The preloaded library.

PREDEFINED := $(shell $(CC) $(CFLAGS) -dM -E -x c /dev/null | sed -nE 's/^.define __([a-z0-9_]+)__ 1$$/\1/p')
PROCESSOR := $(filter x86_64 i386 aarch64,$(PREDEFINED))
LIBRARY := $(BUILD)/libpoolhall.so
SONAME := libpoolhall.so.$(firstword $(subst ., ,$(VERSION)))
HEAP_SOURCES := $(wildcard src/os/*.c src/os/linux/*.c src/options/*.c src/heap/*.c)
LIBRARY_SOURCES := $(HEAP_SOURCES) $(wildcard preload/*.c src/capture/*.c src/engine/*.c src/track/*.c src/track/*/*.c)
# What every process runs is linked first, so that its code and its data lie in few pages.
FIRST_SOURCES := src/engine/allocator.c $(addprefix preload/,start.c malloc.c tagged.c ending.c) src/os/lock.c \
  $(addprefix src/os/linux/,libc.c memory.c process.c thread.c $(PROCESSOR).c) \
  $(wildcard src/options/*.c src/heap/*.c) preload/signals.c
LIBRARY_OBJECTS := $(patsubst %.c,$(BUILD)/library/%.o,$(FIRST_SOURCES) $(filter-out $(FIRST_SOURCES),$(LIBRARY_SOURCES)))

# The wrappers of dlopen and syscall must end in tail calls, so the library is always optimised.
LIBRARY_FLAGS := -O2 -fPIC -fvisibility=hidden -ftls-model=initial-exec -fno-plt -fcf-protection=none \
  -fno-builtin-malloc -fno-builtin-calloc -fno-builtin-free -ffunction-sections
# Distributions ask for link-time optimisation, which the linker's --wrap does not survive.
LIBRARY_FLAGS += -fno-lto
# A 32-bit game may keep its stack aligned to 4 bytes only, and without SSE2 64-bit atomics use its x87 stack.
LIBRARY_FLAGS += -U_FORTIFY_SOURCE $(if $(filter i386,$(PROCESSOR)),-msse2 -mfpmath=sse -mstackrealign)
# Otherwise gcc realigns with a copy of the return address, which hides the caller's stack pointer.
LIBRARY_FLAGS += $(if $(filter i386,$(PROCESSOR)),$(if $(filter clang,$(PREDEFINED)),,-maccumulate-outgoing-args))
# initfirst makes our fork handlers the innermost. Binding at load keeps the loader off small stacks.
# Each segment left out is a system call less for every process that starts.
LIBRARY_LINK_FLAGS := -shared -Wl,--hash-style=gnu,--version-script=preload/exports.map,--gc-sections \
  -Wl,-z,initfirst,-z,now,-z,nodelete,-z,noseparate-code,-z,defs

# What lets a shared library load on glibc 2.17. Add the objects to its link, and the flags.
OLD_GLIBC_OBJECTS := $(patsubst %.c,$(BUILD)/library/%.o,$(wildcard src/os/glibc/*.c))
OLD_GLIBC_FLAGS := $(shell sed -nE 's/^MOVED.([a-z0-9_]+),.*/-Wl,--wrap=\1/p' src/os/glibc/moved.c) -Wl,--wrap=_dl_find_object

all: $(LIBRARY)

$(BUILD)/library/%.o: %.c preload/library.mk
	@mkdir -p $(@D)
	$(CC) $(SOURCE_FLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(LIBRARY_FLAGS) -MMD -c $< -o $@

# This library has a dlopen of its own.
$(LIBRARY): $(LIBRARY_OBJECTS) $(OLD_GLIBC_OBJECTS) $(BUILD)/library/preload/old_glibc/atfork.o preload/exports.map
	$(CC) $(CFLAGS) $(LDFLAGS) $(LIBRARY_LINK_FLAGS) -Wl,-soname,$(SONAME) $(filter %.o,$^) -o $@ \
	  $(filter-out %=dlopen,$(OLD_GLIBC_FLAGS))
	ln -sf $(@F) $(@D)/$(SONAME)
