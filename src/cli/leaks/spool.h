// The folder in which tracked processes leave their captures, and the thread that takes them from it.

#pragma once

#include "cli/report/capture.h"

typedef struct spool spool;

// Given each capture, which is then its own. Never called twice at once.
typedef void spool_taker(capture *arrived, void *context);

// Makes the folder and starts to watch it, or ends the process.
spool *spool_open(spool_taker *take, void *context);

const char *spool_folder(const spool *box);

// Takes what is left and removes the folder. A process that ends later makes its own report.
void spool_close(spool *box);
