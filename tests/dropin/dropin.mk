# Builds each drop-in case. A line "// flags: ..." in a case adds compiler flags, and a case that holds
# "#ifdef PLUGIN" is built a second time as its own plug-in.

DROPIN := $(BUILD)/tests/dropin
DROPIN_CASES := $(patsubst tests/dropin/%,$(DROPIN)/%,$(basename $(wildcard tests/dropin/*.c tests/dropin/*.cc)))
dropin_FIXTURES += $(DROPIN_CASES)

# With no optimisation and no built-ins, every allocation in a case really happens.
DROPIN_FLAGS = -D_GNU_SOURCE -O0 -fno-builtin -g -Wall -Wextra -Wno-unknown-warning-option -pthread \
  -Wl,--as-needed,-z,now $$(sed -n 's|^// flags: ||p' $<)
DROPIN_INPUTS := $(wildcard tests/dropin/*.h) tests/dropin/dropin.mk

define build_dropin_case
@mkdir -p $(@D)
! grep -q '^.ifdef PLUGIN' $< || $1 $(DROPIN_FLAGS) -DPLUGIN -fPIC -shared -o $@.so $<
$1 $(DROPIN_FLAGS) -fPIE -pie -o $@ $< -ldl
endef

$(DROPIN)/%: tests/dropin/%.c $(DROPIN_INPUTS)
	$(call build_dropin_case,$(CC) -std=gnu11)

$(DROPIN)/%: tests/dropin/%.cc $(DROPIN_INPUTS)
	$(call build_dropin_case,$(CXX) -std=gnu++17 -fsized-deallocation)
