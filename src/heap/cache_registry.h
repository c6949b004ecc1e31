// Every thread cache. A cache outlives its thread, and passes to the next thread that needs one.

#pragma once

#include "heap/thread_cache.h"

// Gives the calling thread a cache, or NULL if there is no memory.
thread_cache *cache_registry_attach(void);

// Looks at the next few caches, and drains those whose threads have ended.
void cache_registry_sweep(size_t most);

// Asks every thread to drain its cache at one of its next slow calls.
void cache_registry_request_drain(void);
void cache_registry_obey(thread_cache *cache);

// Adds the small blocks in every cache to `counts`. Gives the bytes of the medium ones.
size_t cache_registry_count(size_t counts[CLASS_COUNT]);

void cache_registry_visit_locks(os_lock_action *action);

// How many threads have ever asked for a cache. Call with the registry's lock.
size_t cache_registry_threads(void);

// In the child of a fork, forgets every cache but `own`: the others may be halfway through a change.
void cache_registry_keep_only(thread_cache *own);
