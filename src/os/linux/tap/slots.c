// Points each module's slot for one imported function at a stub, which keeps every argument's register.

#include "os/tap.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

#include "os/linux/imports.h"
#include "os/os.h"

#if defined(__x86_64__)
#define STUB                                                                                                 \
  "endbr64; .irp r,rax,rdi,rsi,rdx,rcx,r8,r9; push %\\r; .cfi_adjust_cfa_offset 8; .endr;"                   \
  "sub $128, %rsp; .cfi_adjust_cfa_offset 128; .irp n,0,1,2,3,4,5,6,7; movups %xmm\\n, \\n*16(%rsp); .endr;" \
  "call os_tap_fired; mov %rax, %r11;"                                                                       \
  ".irp n,0,1,2,3,4,5,6,7; movups \\n*16(%rsp), %xmm\\n; .endr; add $128, %rsp; .cfi_adjust_cfa_offset "     \
  "-128;"                                                                                                    \
  ".irp r,r9,r8,rcx,rdx,rsi,rdi,rax; pop %\\r; .cfi_adjust_cfa_offset -8; .endr; jmp *%r11;"
#elif defined(__i386__)
// The first push makes room for the target, and the last three align the stack.
#define STUB                                                                        \
  ".irp r,eax,eax,ecx,edx,edx,edx,edx; push %\\r; .cfi_adjust_cfa_offset 4; .endr;" \
  "call os_tap_fired; mov %eax, 24(%esp);"                                          \
  ".irp r,edx,edx,edx,edx,ecx,eax; pop %\\r; .cfi_adjust_cfa_offset -4; .endr; ret;"
#elif defined(__aarch64__)
#define STUB                                                                            \
  "hint 34; stp x8, x30, [sp, -208]!; .cfi_def_cfa_offset 208; .cfi_offset x30, -200;"  \
  ".irp n,0,1,2,3,4,5,6,7; str x\\n, [sp, 16+\\n*8]; str q\\n, [sp, 80+\\n*16]; .endr;" \
  "bl os_tap_fired; mov x16, x0;"                                                       \
  ".irp n,0,1,2,3,4,5,6,7; ldr x\\n, [sp, 16+\\n*8]; ldr q\\n, [sp, 80+\\n*16]; .endr;" \
  "ldp x8, x30, [sp], 208; .cfi_def_cfa_offset 0; .cfi_restore x30; br x16;"
#endif

__asm__(
    ".pushsection .text.os_tap_stub, \"ax\", %progbits; .p2align 4; .globl os_tap_stub; .hidden os_tap_stub;"
    ".type os_tap_stub, %function; os_tap_stub: .cfi_startproc;" STUB
    ".cfi_endproc; .size os_tap_stub, . - os_tap_stub; .popsection");
INTERNAL void os_tap_stub(void);

// Set before the first slot is.
static _Atomic(void *) target;
static void (*watcher)(void);

__attribute__((used)) void *os_tap_fired(void) {
  // Pairs with the release in os_tap_calls.
  void *function = atomic_load_explicit(&target, memory_order_acquire);
  watcher();
  return function;
}

static int tap_module(struct dl_phdr_info *module, size_t size, void *name) {
  (void)size;
  if (!strstr(module->dlpi_name, "libpoolhall"))
    linux_redirect_import(module, name, load_relaxed(&target), (const void *)os_tap_stub);
  return 0;
}

// The entry that defines `address`, or NULL if it has no name of its own, as a function chosen at load has
// not.
static const ElfW(Sym) * symbol_at(const void *address) {
  Dl_info owner;
  const ElfW(Sym) *symbol = NULL;
  return dladdr1(address, &owner, (void **)&symbol, RTLD_DL_SYMENT) ? symbol : NULL;
}

static void *find_target(const char *name) {
  void *function = os_plain_dlsym()(RTLD_DEFAULT, name);
  const ElfW(Sym) *symbol = symbol_at(function);
  // A program at a fixed address may answer with its own stub, which leads back to the slot.
  if (!function || (symbol && symbol->st_shndx == SHN_UNDEF)) function = os_find_hidden_function(name);
  symbol = symbol_at(function);
  return symbol && ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT ? NULL : function;
}

static int count_loads(struct dl_phdr_info *module, size_t size, void *count) {
  (void)size;
  *(uintptr_t *)count = (uintptr_t)module->dlpi_adds;
  return 1;
}

void os_tap_calls(const char *name, void (*before)(void)) {
  static _Atomic uintptr_t loads_seen;
  uintptr_t loads = 0;
  dl_iterate_phdr(count_loads, &loads);
  if (atomic_exchange_explicit(&loads_seen, loads, memory_order_relaxed) == loads) return;
  if (!load_relaxed(&target)) {
    watcher = before;
    atomic_store_explicit(&target, find_target(name), memory_order_release);
  }
  if (load_relaxed(&target)) dl_iterate_phdr(tap_module, (void *)name);
  (void)dlerror();
}
