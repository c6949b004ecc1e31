# The tests of the engine's allocators.

ENGINE_OBJECTS := $(ENGINE_SOURCES:%.c=$(BUILD)/library/%.o)
engine_pool_test_SOURCES := $(ENGINE_OBJECTS)
engine_lifetimes_test_SOURCES := $(ENGINE_OBJECTS)
engine_threads_test_SOURCES := $(ENGINE_SOURCES)
UNIT_VARIANTS += engine_threads_test.tsan

# Programs that use the public headers, built as a game would build them.
GAMES := $(BUILD)/tests/engine
PUBLIC_HEADERS := $(wildcard include/*.h include/*.hpp include/*/*.h)
GAME_FLAGS = -Iinclude -Wall -Wextra -Werror $(CFLAGS) -pthread -fno-builtin
STRICT_C := -std=c11 -Wpedantic -Wconversion -Wshadow
LINK_SHARED = -L$(BUILD) -lpoolhall -Wl,-rpath,'$$ORIGIN/../..'
EXAMPLES := $(patsubst docs/examples/%.c,$(GAMES)/%,$(wildcard docs/examples/*.c))
EXAMPLE_PACKAGE.sdl2 := sdl2
EXAMPLE_PACKAGE.lua := lua5.4
LINT_FLAGS += $(patsubst -I%,-isystem %,$(shell pkg-config --silence-errors --cflags-only-I sdl2 lua5.4))

SCENES := $(addprefix $(GAMES)/scenes,-shared -static -engine -asan -tsan -alone)
CLASSES := $(addprefix $(GAMES)/classes,-shared -asan)
engine_FIXTURES = $(EXAMPLES) $(SCENES) $(CLASSES) $(GAMES)/optional

LINK.shared = $(LINK_SHARED)
LINK.static = $(STATIC_LIBRARY)
LINK.engine = $(ENGINE_LIBRARY)
LINK.alone = -static $(ENGINE_LIBRARY)
LINK.tsan = -fsanitize=thread $(ENGINE_LIBRARY)
LINK.asan = -fsanitize=address $(ENGINE_LIBRARY)

$(EXAMPLES) $(SCENES) $(CLASSES): $(PUBLIC_HEADERS) | $(LIBRARY)
$(GAMES)/scenes-static: $(STATIC_LIBRARY)
$(filter-out %-shared %-static,$(SCENES) $(CLASSES)): $(ENGINE_LIBRARY)

$(EXAMPLES): $(GAMES)/%: docs/examples/%.c
	@mkdir -p $(@D)
	$(CC) $(GAME_FLAGS) $(STRICT_C) $< $(LINK_SHARED) -o $@ \
	  $(if $(EXAMPLE_PACKAGE.$*),$$(pkg-config --cflags --libs $(EXAMPLE_PACKAGE.$*)))

$(SCENES): $(GAMES)/scenes-%: tests/engine/scenes.c
	@mkdir -p $(@D)
	$(CC) $(GAME_FLAGS) $< $(LINK.$*) -o $@

$(CLASSES): $(GAMES)/classes-%: tests/engine/classes.cc
	@mkdir -p $(@D)
	$(CXX) $(GAME_FLAGS) -O0 -std=gnu++17 -Wno-missing-field-initializers $< $(LINK.$*) -o $@

$(GAMES)/optional: tests/engine/optional.c $(PUBLIC_HEADERS)
	@mkdir -p $(@D)
	$(CC) $(GAME_FLAGS) $(STRICT_C) -fno-pie -no-pie $< -o $@
