# The tests of the engine's allocators.

ENGINE_OBJECTS := $(ENGINE_SOURCES:%.c=$(BUILD)/library/%.o)
engine_pool_test_SOURCES := $(ENGINE_OBJECTS)
engine_lifetimes_test_SOURCES := $(ENGINE_OBJECTS)
engine_threads_test_SOURCES := $(ENGINE_SOURCES)
UNIT_VARIANTS += engine_threads_test.tsan
