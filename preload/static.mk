# The static libraries: libpoolhall.a is all of the shared one, and libpoolhall-engine.a leaves malloc alone.

STATIC_LIBRARY := $(BUILD)/libpoolhall.a
ENGINE_LIBRARY := $(BUILD)/libpoolhall-engine.a
ENGINE_SOURCES := $(HEAP_SOURCES) $(wildcard src/engine/*.c) preload/engine_only/start.c
OBJCOPY ?= objcopy

# The engine's calls of its own exports would each cost every process a look-up as it starts.
$(BUILD)/library/src/engine/%.o: LIBRARY_FLAGS += -fno-semantic-interposition

all: $(STATIC_LIBRARY) $(ENGINE_LIBRARY)

$(STATIC_LIBRARY): $(LIBRARY_OBJECTS)
$(ENGINE_LIBRARY): $(ENGINE_SOURCES:%.c=$(BUILD)/library/%.o)
$(STATIC_LIBRARY): MERGE_FLAGS := ,--script=preload/static.ld
$(ENGINE_LIBRARY): MERGE_FLAGS := ,--gc-sections,--gc-keep-exported

# One object, so that a program gets all of malloc or none, and the inner names can be made its own.
$(STATIC_LIBRARY) $(ENGINE_LIBRARY):
	$(CC) $(CFLAGS) -r -nostdlib -Wl,-d,--force-group-allocation$(MERGE_FLAGS) $^ -o $(@:.a=.o)
	$(OBJCOPY) --localize-hidden --strip-unneeded-symbol=dlopen $(@:.a=.o)
	$(AR) rcs $@ $(@:.a=.o)
	@rm $(@:.a=.o)
