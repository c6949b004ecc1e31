#compdef poolhall
# Completion for zsh. The command itself knows its options: see src/cli/complete.c.

local -a answer=("${(@f)$(poolhall complete -- "${(@)words[2,CURRENT]}")}")
case $answer[1] in
  words) compadd -- "${(@)answer[2,-1]}" ;;
  files) compset -P '--*='; _files ;;
  command*)
    local -i skipped=$((${answer[1]#* } + 1))
    shift $skipped words
    ((CURRENT -= skipped))
    _normal
    ;;
esac
