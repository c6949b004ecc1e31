# The heap's unit tests link its sources, with every system call routed through the fixture.

HEAP_TESTS := heap_test heap_failure_test heap_threads_test heap_upkeep_test
$(foreach test,$(HEAP_TESTS),$(eval $(test)_SOURCES = tests/heap/fixture.c $$(HEAP_SOURCES)))
$(foreach test,$(HEAP_TESTS),$(eval $(test)_LIBS = -Wl,--wrap=linux_syscall))
heap_threads_test_LIBS += -Wl,--wrap=os_lifeline_take
heap_upkeep_test_LIBS += -Wl,--wrap=linux_helper_may_open_files,--wrap=background_wake,--wrap=background_is_running

UNIT_VARIANTS += heap_threads_test.tsan heap_threads_test.ubsan heap_test.ubsan
