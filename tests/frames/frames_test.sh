#!/usr/bin/env bash
# What `poolhall frames`, `top` and `compare` tell of programs whose frames are known.
. "$(dirname -- "${BASH_SOURCE[0]}")/lib.sh"

scene() {
  framed --frame-at getpgrp -- "$FRAMED/scenes" "$@"
}

test_time_slices_show_the_hitch_and_the_growth() {
  framed -- "$FRAMED/growth_hitch"
  assert_report '[.frames.source, (.frames.worst[0].sites[0] | name), (.growing[] | name), .lost]' \
    '["timer","rebuild_navmesh","remember_event",[]]'
  assert_matches "$stderr" 'F1 +slice [0-9]+ made [0-9,]+ calls: rebuild_navmesh'
  assert_matches "$stderr" 'G1 .* a second: remember_event'
}

test_real_frames_give_exact_figures() {
  framed --frame-at usleep --capture kept -- "$FRAMED/growth_hitch"
  assert_frames usleep 600
  assert_report '.growing[] | [name, .bytes, .blocks, .bytes_per_frame]' '["remember_event",2457600,600,4096]'
  assert_report '.frames.worst[] | select(.index == 300) | [.allocations, .frees, .kept_bytes, (.sites[] | name, .bytes, .blocks)]' \
    '[50201,50200,4096,"rebuild_navmesh",2400000,50000]'
  assert_equal "$("$POOLHALL" report --format json kept)" "$(<report.json)"
}

test_loads_caches_and_garbage_are_not_growth() {
  for count in 1000 1500 40000; do
    scene trends "$count"
    assert_report '[.growing[] | name] | unique | join(" ")' 'grows_by_doubling grows_late grows_steadily grows_under_garbage'
    assert_report '.growing[0] | [name, .bytes_per_frame]' '["grows_steadily",1000]'
  done
}

test_advice_names_frame_allocators_and_pools() {
  scene advice
  assert_report '.advice.frame_allocator[] | [name, .blocks_per_frame, .peak_frame_bytes]' '["scratch_text",20,510]'
  assert_report '.advice.pool[] | [name, .size, .prewarm]' '["bullet",72,300]'
}

test_a_slow_frame_is_told_to_be_about_memory_or_not() {
  scene causes
  assert_report '[.frames.worst[] | select(.index == 10 or .index == 20) | .verdict[:16], .sites]' \
    '["Not about memory",[],"Not about memory",[]]'
  assert_report '.frames.worst[] | select(.index == 10) | .cause' waiting
  assert_report '.frames.worst[] | select(.index == 30) | [(.cause | IN("memory", "allocating-work")), (.sites[] | name)]' \
    '[true,"spawn_wave"]'
  assert_report '.frames.over_budget >= 2' true
}

test_the_budget_is_read_as_typed() {
  for pair in 33.3:33.3 '8 MS:8' 50fps:20 $'2s\r:2000'; do
    framed --frame-budget "${pair%:*}" -- "$FRAMED/scenes" idle
    assert_report .frames.budget_ms "${pair#*:}"
  done
  for wrong in 0 -1 16,67 0fps 1h; do
    run "$POOLHALL" frames --frame-budget "$wrong" -- true
    assert_status 2
    assert_contains "$stderr" 'such as 16.67'
  done
}

test_every_call_of_every_thread_is_counted() {
  framed --frame-at getpgrp --log-file log -- "$FRAMED/scenes" threads 12
  assert_equal "$(grep -c ' allocations=6000 allocated_bytes=300161000 frees=6000 freed_bytes=300161000 kept_bytes=120000 ' log)" 11
  assert_equal "$(grep ' allocations=6000 ' log | grep -o 'live_bytes=[0-9]*' | sort -u | wc -l)" 1
}

test_the_log_has_a_line_for_each_frame() {
  framed --frame-at getpgrp --log -- "$FRAMED/scenes" idle 5
  assert_equal "$(sed -n '/source=getpgrp/,$p' <<<"$stderr" | grep -o '^pid=[0-9]* frame=[0-9]*' | cut -d= -f3 | xargs)" '0 1 2 3 4'
  run "$POOLHALL" frames --log-file missing/log -- true
  assert_status 2
  assert_contains "$stderr" 'cannot write missing/log'
}

test_the_log_file_takes_no_descriptor_from_the_game_and_outlives_a_closing_of_all() {
  for limit in 1024 64; do
    ulimit -n $limit
    framed --frame-at getpgrp --log-file $limit.log -- "$FRAMED/scenes" descriptors 5
    assert_equal "$(sed -n '/source=getpgrp/,$p' $limit.log | grep -c ' frame=')" 6
  done
}

test_a_log_without_a_reader_does_not_end_the_game() {
  "$POOLHALL" frames --frame-at getpgrp --log --output text --json report.json -- "$FRAMED/scenes" idle 20000 2> >(head -n 1)
  assert_frames getpgrp 20000
}

test_hours_of_frames_fit_a_bounded_timeline() {
  framed --frame-at getpgrp --frames-csv frames.csv --capture kept -- "$FRAMED/scenes" idle 300000
  assert_frames getpgrp 300000
  assert_report '.frames | (.worst | length), .worst[0].ms == .worst_ms' $'256\ntrue'
  assert_equal "$(awk -F, 'NR > 1 { gaps += $1 != sum; sum += $2 } END { print sum, gaps, NR <= 16385 }' frames.csv)" '300000 0 1'
}

test_a_named_call_is_found_however_it_is_bound() {
  framed --frame-at 'getpgrp()' -- "$FRAMED/scenes-now" idle 25
  assert_frames getpgrp 25
  framed --frame-at tick -- "$FRAMED/host" "$FRAMED/ticker.so"
  assert_frames tick 25
}

test_a_name_that_is_never_called_is_told_of() {
  for name in no_such_function stdout; do
    framed --frame-at "$name" -- "$FRAMED/scenes" probes
    assert_report .frames.source timer
    assert_contains "$stderr" "no call of $name was seen"
  done
}

test_an_engine_ends_frames_and_its_mark_wins() {
  framed -- "$FRAMED/engine"
  assert_frames ph_frame_next 30
  framed -- "$FRAMED/engine" marks
  assert_frames ph_frame_mark 10
}

test_the_slots_of_a_pool_count_in_frames_and_get_no_advice_to_use_one() {
  framed -- "$FRAMED/pools"
  assert_report '.frames.ordinary | [.allocations, .frees, .allocated_bytes]' '[21,20,1008]'
  assert_report '[.growing[] | [.bytes_per_frame, any(.stack[]; .function == "hoard")]]' '[[48,true]]'
  assert_report '.advice | [.pool, .frame_allocator]' '[[],[]]'
}

test_a_big_calloc_is_zeroed_although_a_big_malloc_is_not() {
  scene big_calloc
  assert_report '.process | [.status, .allocations]' '[0,16]'
}

test_a_child_of_fork_has_only_its_own_frames() {
  run "$POOLHALL" frames --frame-at getpgrp --json %p.json -- "$FRAMED/scenes" forks 20
  assert_equal "$(jq -sc 'map(.frames.count) | sort' ./*.json)" '[7,20]'
}

test_a_missing_library_never_looks_present() {
  assert_equal "$(preloaded "$FRAMED/scenes" probes)" ''
  framed -- "$FRAMED/scenes" probes
  assert_equal "$stdout" ''
  assert_equal "$("$POOLHALL" leaks -- env 2>/dev/null | grep -c libpoolhall-frames || true)" 0
}

test_the_bare_preload_slices_time_and_says_what_it_lacks() {
  run preloaded POOLHALL_FRAMES=1 "$FRAMED/growth_hitch"
  assert_matches "$stderr" 'G1 .* a second: remember_event'
  assert_contains "$stderr" 'without libpoolhall-frames.so'
}

test_top_shows_a_running_game_and_a_signal_still_gives_the_report() {
  "$POOLHALL" frames --frame-at getpgrp --json report.json -- "$FRAMED/scenes" endless 2>/dev/null &
  game=$!
  trap 'kill "$game" 2>/dev/null || true' EXIT
  for _ in {1..100}; do
    run "$POOLHALL" top "$game"
    [[ $stdout != *Growing*grows_steadily*Allocations*grows_steadily*Live*grows_steadily* ]] || break
    sleep 0.2
  done
  assert_matches "$stdout" 'ended by getpgrp.*Growing.*grows_steadily.*Allocations.*grows_steadily.*Live.*grows_steadily'
  # 1000 bytes a frame, at no more than 1000 frames a second.
  assert_matches "$stdout" $'Growing, a second\n +[0-9]{2,3},[0-9]{3} bytes  grows_steadily'
  kill "$game"
  wait "$game" || true
  assert_report '[.process.ending, (.growing[] | name)]' '["signal","grows_steadily"]'
}

test_top_refuses_a_process_that_is_not_tracked() {
  run "$POOLHALL" top "$BASHPID"
  assert_status 1
  assert_contains "$stderr" 'is not being tracked'
}

test_compare_gives_frame_times_under_each_allocator() {
  run "$POOLHALL" compare --rounds 1 --only glibc,tcmalloc,poolhall --frame-at getpgrp --json figures.json -- "$FRAMED/scenes" causes
  assert_status 0
  assert_matches "$stdout" 'median frame ms +1% low ms +worst frame ms'
  assert_equal "$(jq -c '[.contenders[].measures | map_values(.median)
    | .frame_count == 40 and .frame_worst_seconds >= 0.06 and .frame_median_seconds < .frame_low_seconds]' figures.json)" '[true,true,true]'
}

run_tests
