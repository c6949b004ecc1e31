# Programs whose frames are known.

FRAMED := $(BUILD)/tests/frames
FRAMED_FLAGS = $(TEST_FLAGS) -O1 -g -fno-optimize-sibling-calls -fno-builtin
frames_FIXTURES = $(addprefix $(FRAMED)/,growth_hitch scenes scenes-now host sdl1 sdl2 sdl2.so sdl_found gl overlay.so \
  tick.so ticker.so engine pools) $(DROPIN_CASES)

frames_test_SOURCES := src/capture/frame_times.c $(addprefix src/track/frames/,signs.c trend.c)

$(FRAMED)/sdl1: FRAMED_LIBS := -lSDL
$(FRAMED)/sdl2 $(FRAMED)/sdl2.so: FRAMED_LIBS := -lSDL2
$(FRAMED)/gl: FRAMED_LIBS := -lGL -lEGL -lX11
$(FRAMED)/ticker.so: FRAMED_LIBS = -L$(FRAMED) -l:tick.so '-Wl,-rpath,$$ORIGIN'
$(FRAMED)/ticker.so: $(FRAMED)/tick.so
$(FRAMED)/engine $(FRAMED)/pools: FRAMED_LIBS = -L$(BUILD) -lpoolhall '-Wl,-rpath,$$ORIGIN/../..'
$(FRAMED)/engine $(FRAMED)/pools: $(LIBRARY)

$(FRAMED)/%: tests/frames/%.c tests/frames/scene.h
	@mkdir -p $(@D)
	$(CC) $(FRAMED_FLAGS) $< -o $@ $(FRAMED_LIBS)

# Bound at load, through read-only slots and without a procedure linkage table.
$(FRAMED)/%-now: tests/frames/%.c tests/frames/scene.h
	@mkdir -p $(@D)
	$(CC) $(FRAMED_FLAGS) -fno-plt -Wl,-z,now,-z,relro $< -o $@

$(FRAMED)/%.so: tests/frames/%.c
	@mkdir -p $(@D)
	$(CC) $(FRAMED_FLAGS) -fPIC -shared $< -o $@ $(FRAMED_LIBS)
