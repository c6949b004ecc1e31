/* Gathers the code of libpoolhall.a in one section, whose bounds tell its frames from the game's. */
SECTIONS {
  poolhall_text : { *(.text .text.*) }
}
