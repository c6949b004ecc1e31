// The part of libunwind.so.8's binary interface that we use. Its headers describe one processor each, and a
// system that can compile for 32-bit x86 seldom has that one's.

#pragma once

#include <stdint.h>

// libunwind's numbers for registers. It gives a caller's pc under one, and asks for the first under another.
#if defined(__x86_64__)
#define UNW_TARGET "x86_64"
enum { UNW_REG_IP = 16, UNW_REG_FIRST_IP = 16, UNW_REG_SP = 7, UNW_REG_FP = 6 };
#elif defined(__i386__)
#define UNW_TARGET "x86"
enum { UNW_REG_IP = 8, UNW_REG_FIRST_IP = 8, UNW_REG_SP = 7, UNW_REG_FP = 6 };
#elif defined(__aarch64__)
#define UNW_TARGET "aarch64"
enum { UNW_REG_IP = 30, UNW_REG_FIRST_IP = 32, UNW_REG_SP = 31, UNW_REG_FP = 29 };
#endif

enum { UNW_EBADREG = 3, UNW_EINVALIDIP = 6, UNW_EINVAL = 8, UNW_ENOINFO = 10 };
enum { UNW_CACHE_NONE, UNW_CACHE_GLOBAL };
enum { UNW_INFO_FORMAT_REMOTE_TABLE = 2 };

typedef uintptr_t unw_word_t;
typedef int unw_regnum_t;
typedef struct unw_addr_space *unw_addr_space_t;
typedef struct unw_proc_info unw_proc_info_t;

// Room for any processor's, in any version.
typedef struct {
  unw_word_t opaque[512];
} unw_cursor_t;

typedef struct {
  int (*find_proc_info)(unw_addr_space_t, unw_word_t pc, unw_proc_info_t *, int wants_table, void *);
  void (*put_unwind_info)(unw_addr_space_t, unw_proc_info_t *, void *);
  int (*get_dyn_info_list_addr)(unw_addr_space_t, unw_word_t *, void *);
  int (*access_mem)(unw_addr_space_t, unw_word_t address, unw_word_t *, int write, void *);
  int (*access_reg)(unw_addr_space_t, unw_regnum_t, unw_word_t *, int write, void *);
  void *optional[16];  // later versions read more of these
} unw_accessors_t;

typedef struct {
  unw_word_t name, segbase, table_len, table_data;
} unw_dyn_remote_table_info_t;

// Version 1.6 put a word, which we leave at 0, before the table, and kept the library's name.
typedef struct {
  void *next, *previous;
  unw_word_t start_ip, end_ip, gp;
  int32_t format, padding;
  unw_word_t table[1 + sizeof(unw_dyn_remote_table_info_t) / sizeof(unw_word_t)];
} unw_dyn_info_t;
