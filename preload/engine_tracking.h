// Joins the engine's allocators to the tracker, so that reports see inside them and name them.

#pragma once

#include "engine/watcher.h"

const engine_tracker *engine_tracking(void);
