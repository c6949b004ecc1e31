#include "cli/report/html_assets.h"

#include "os/system.h"

// The assembler finds these from the top of the project, where make runs.
#define FILE_BYTES(name) ".incbin \"src/cli/report/html/" name "\"\n"
#define TEXT_OF(symbol, files) __asm__(OS_CONSTANT_DATA(symbol, files ".byte 0\n"))

TEXT_OF(html_page, FILE_BYTES("page.html"));
TEXT_OF(html_style, FILE_BYTES("page.css"));
// clang-format off
TEXT_OF(html_script,
        FILE_BYTES("data.js")
        FILE_BYTES("words.js")
        FILE_BYTES("elements.js")
        FILE_BYTES("stacks.js")
        FILE_BYTES("table.js")
        FILE_BYTES("sites.js")
        FILE_BYTES("flame.js")
        FILE_BYTES("chart.js")
        FILE_BYTES("timeline.js")
        FILE_BYTES("frames.js")
        FILE_BYTES("growth.js")
        FILE_BYTES("heap.js")
        FILE_BYTES("figures.js")
        FILE_BYTES("main.js"));
// clang-format on
