// Brings the engine's allocators into a census: each slot of a pool is a block, and the rest of the memory
// that they have handed out is a root.

#pragma once

#include "heap/tenant.h"
#include "track/scan/census.h"

// False if there is no memory.
bool slots_join_census(census *blocks, scratch *memory);

// There is a tenant. A thread that was paused halfway through a change may cut its answer short.
void slots_ask_tenant(tenant_surveyor *surveyor);
