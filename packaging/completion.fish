# Completion for fish. The command itself knows its options: see src/cli/complete.c.

function __poolhall_complete
    set -l typed (commandline -ct)
    set -l words (commandline -opc)[2..] "$typed"
    set -l answer (poolhall complete -- $words)
    switch "$answer[1]"
        case words
            string join \n -- $answer[2..]
        case files
            set -l flag (string match -r -- '^--[a-z-]+=' "$typed")
            __fish_complete_path (string replace -- "$flag" '' "$typed") | string replace -r -- '^' "$flag"
        case 'command *'
            set -l first (math (string split ' ' $answer[1])[2] + 1)
            complete -C (string join ' ' -- $words[$first..] '' | string replace -r ' $' '')
    end
end
complete -c poolhall -f -a '(__poolhall_complete)'
