# shellcheck shell=bash
# Completion for bash. The command itself knows its options: see src/cli/complete.c.

_poolhall() {
  local cur words cword answer
  _init_completion -n = || return
  mapfile -t answer < <("${words[0]/#\~\//$HOME/}" complete -- "${words[@]:1:cword}")
  case ${answer[0]:-} in
    words) COMPREPLY=("${answer[@]:1}") COMPREPLY=("${COMPREPLY[@]#*=}") ;;
    files) cur=${cur#--*=} && _filedir ;;
    command*)
      # bash has made three words of each --name=value.
      local first=${words[${answer[0]#* } + 1]} at=$((${answer[0]#* } + 1))
      while ((at < COMP_CWORD)) && [[ ${COMP_WORDS[at]} != "$first" ]]; do ((++at)); done
      _command_offset "$at"
      ;;
  esac
}
complete -F _poolhall poolhall
