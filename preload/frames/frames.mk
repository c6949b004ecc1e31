# The second preloaded library, which only `poolhall frames` and `poolhall compare` add.

FRAMES_LIBRARY := $(BUILD)/libpoolhall-frames.so
FRAMES_LIBRARY_SOURCES := $(wildcard preload/frames/*.c src/os/*.c src/os/linux/*.c src/os/linux/tap/*.c) \
  src/options/options.c src/capture/frame_times.c src/track/frames/signs.c

all: $(FRAMES_LIBRARY)

# The Vulkan loader asks for it by this soname. It has a dlsym of its own.
$(FRAMES_LIBRARY): $(FRAMES_LIBRARY_SOURCES:%.c=$(BUILD)/library/%.o) $(OLD_GLIBC_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(@F),--hash-style=gnu,--gc-sections,-z,now,-z,nodelete,-z,defs \
	  $(filter-out %=dlsym,$(OLD_GLIBC_FLAGS)) $^ -o $@
