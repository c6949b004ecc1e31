#include "cli/leaks/helpers.h"

#include "cli/report/words.h"

// By name, since interpreters and engines that are the game itself live in the same folders.
bool is_helper(const char *program) {
  static const char *const folders[] = {"/bin/", "/sbin/", "/usr/bin/", "/usr/sbin/", NULL};
  static const char names[] =
      " sh ash bash dash ksh mksh zsh fish busybox coreutils env nice nohup ionice chrt taskset setsid "
      "setpriv"
      " stdbuf timeout time unshare flock xargs awk gawk mawk sed grep cut tr sort uniq head tail wc cat tee "
      "echo"
      " printf expr test [ true false seq sleep date basename dirname readlink realpath pwd ls find stat "
      "file cp mv"
      " rm ln mkdir rmdir mkfifo mktemp touch chmod chown cmp diff tar gzip md5sum sha1sum sha256sum id "
      "whoami"
      " uname arch hostname nproc getconf getent getopt locale ldconfig ps pgrep pidof kill tty stty tput ip"
      " findmnt mcookie xauth xkbcomp Xvfb xrandr xdpyinfo xset zenity ";
  g_autofree char *word = g_strconcat(" ", file_name_of(program), " ", NULL);
  return starts_with_any(program, folders) && strstr(names, word);
}
