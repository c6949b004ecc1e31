# `make install`, `make uninstall`, `make dist`, and `make i386` for the libraries that 32-bit games need.

PREFIX ?= /usr/local
STAGE := $(BUILD)/stage
DIST := $(BUILD)/dist
BUILD_32 := $(BUILD)/i386

# Through the environment, a path may hold any character.
install uninstall: export PREFIX := $(value PREFIX)
install uninstall: export DESTDIR := $(value DESTDIR)

# Not empty if the compiler can link for 32-bit x86.
HAS_MULTILIB = $(shell echo '$(pound)include <errno.h>' | $(CC) -m32 -shared -x c - -o /dev/null 2>/dev/null && echo 1)
pound := \#
WITH_32_BITS ?= $(and $(filter x86_64,$(PROCESSOR)),$(HAS_MULTILIB))

.PHONY: libraries i386 stage install uninstall dist
libraries: $(LIBRARY) $(FRAMES_LIBRARY) $(STATIC_LIBRARY) $(ENGINE_LIBRARY)

i386: all
	@$(MAKE) $(SUBMAKE_FLAGS) BUILD=$(BUILD_32) CC='$(CC) -m32' libraries
	ln -sf ../poolhall $(BUILD_32)/poolhall
	packaging/link-platforms $(BUILD) $(BUILD_32)

stage:
	@$(MAKE) --silent $(SUBMAKE_FLAGS) $(if $(WITH_32_BITS),i386,all)
	@packaging/stage $(BUILD) $(VERSION) $(STAGE) $(if $(WITH_32_BITS),$(BUILD_32))

# What was built under sudo would be in the way of the user's next build, and of `make clean`.
install: stage
	@packaging/install $(STAGE)
	@rm -rf $(STAGE)
	@[ -z "$$SUDO_UID" ] || [ "$$(id -u)" != 0 ] || chown -hR --from=0 --reference=Makefile $(BUILD)

uninstall:
	@packaging/install

dist: stage
	@packaging/dist $(STAGE) $(VERSION) $(DIST)
