# `make demo`: a small game that links nothing of poolhall, played on glibc and on poolhall.

DEMO_GAME := $(BUILD)/demo/skyraid

$(DEMO_GAME): $(wildcard tests/demo/*.[ch])
	@mkdir -p $(@D)
	$(BENCH_CC) $(filter %.c,$^) -o $@

.PHONY: demo
demo:
	@scripts/install-packages build
	@$(MAKE) --silent $(SUBMAKE_FLAGS) all $(DEMO_GAME)
	@tests/demo/show $(COMMAND) $(DEMO_GAME)

demo_FIXTURES = $(DEMO_GAME)
