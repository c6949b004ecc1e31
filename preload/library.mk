# The preloaded library.

LIBRARY := $(BUILD)/libpoolhall.so
