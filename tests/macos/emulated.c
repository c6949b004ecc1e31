// Thread-local variables as clang compiles them for the library on macOS.

static _Thread_local int preset = 7;
static _Thread_local _Alignas(256) char zeroed[100];

int *emulated_preset(void) {
  return &preset;
}

char *emulated_zeroed(void) {
  return zeroed;
}
