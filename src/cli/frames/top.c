// `poolhall top`: glances at a running game once a second.

#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "cli/flags.h"
#include "cli/frames/top_screen.h"
#include "cli/message.h"
#include "cli/report/reporter.h"
#include "cli/report/words.h"
#include "cli/running.h"
#include "cli/subcommand.h"
#include "cli/variables.h"

enum { REFRESH_MS = 1000, PLAIN_ROWS = 40, PLAIN_COLUMNS = 110 };

static char *screens_text;
static volatile sig_atomic_t stopping;
static struct termios keyboard_before;

static void stop(int number) {
  stopping = number;
}

static void restore_keyboard(void) {
  tcsetattr(STDIN_FILENO, TCSANOW, &keyboard_before);
}

// Gives whether keys now arrive one by one.
static bool take_keyboard(void) {
  if (tcgetpgrp(STDIN_FILENO) != getpgrp() || tcgetattr(STDIN_FILENO, &keyboard_before) != 0) return false;
  struct termios keys = keyboard_before;
  keys.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
  return atexit(restore_keyboard) == 0 && tcsetattr(STDIN_FILENO, TCSANOW, &keys) == 0;
}

static void wait_a_while(bool has_keyboard) {
  char key = 'q';
  if (poll(&(struct pollfd){has_keyboard ? STDIN_FILENO : -1, POLLIN, 0}, 1, REFRESH_MS) > 0 &&
      (read(STDIN_FILENO, &key, 1) <= 0 || key == 'q'))
    stopping = SIGINT;
}

static void show(const reporter *how, GBytes *file, bool redraws) {
  g_autofree char *problem = NULL;
  g_autoptr(capture) from = capture_parse(file, &problem);
  if (!from) fail("the game's answer %s", problem);
  g_autoptr(findings) found = findings_new(from, how->rules);
  struct winsize size = {0};
  if (!redraws || ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || !size.ws_row)
    size = (struct winsize){.ws_row = PLAIN_ROWS, .ws_col = PLAIN_COLUMNS};
  g_auto(page) sheet = page_for(stdout, found, &how->options);
  put_top_screen(&sheet, size.ws_row - 1U, size.ws_col);
  if (redraws) {
    // Long lines are cut by the terminal, and only what the new screen does not cover is erased.
    g_string_replace(sheet.text, "\n", "\n\033[K", 0);
    g_string_append(g_string_prepend(sheet.text, "\033[?7l\033[H\033[K"), "\033[J\033[?7h");
  }
  fputs(sheet.text->str, stdout);
  if (fflush(stdout) != 0) stopping = SIGPIPE;
}

static int top(char **operands, char **settings) {
  bool redraws = is_capable_terminal(STDOUT_FILENO);
  int screens = flags_number("--screens", screens_text, 1, G_MAXINT, redraws ? G_MAXINT : 1);
  variables_drop_wrong();
  pid_t pid = running_find_game("top", operands);
  const reporter *how = reporter_start(settings);
  // Ending in the middle of a request would leave its file behind.
  const int endings[] = {SIGINT, SIGTERM, SIGHUP};
  for (size_t index = 0; index < G_N_ELEMENTS(endings); index++) signal(endings[index], stop);
  bool has_keyboard = redraws && take_keyboard();
  for (int shown = 0; shown < screens && !stopping; shown++) {
    g_autoptr(GBytes) file = running_take_capture(pid, true);
    if (!file) {
      say("process %d has ended", pid);
      return shown ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    if (shown && !redraws) putchar('\n');
    show(how, file, redraws);
    if (shown + 1 < screens) wait_a_while(has_keyboard);
  }
  return EXIT_SUCCESS;
}

const subcommand top_subcommand = {
    .name = "top",
    .summary = "Show the live figures and top sites of a game that runs under `poolhall frames`",
    .operands = "PID",
    .details = "Refreshes once a second until q is pressed.",
    .library_options = FOR_TOP,
    .flags = (const GOptionEntry[]){{"screens", 'n', 0, G_OPTION_ARG_FILENAME, &screens_text,
                                     "Stop after this many; without a terminal, the default is 1", "COUNT"},
                                    {0}},
    .main = top,
};
