#include "manual.hpp"

#include <algorithm>

namespace cli {
namespace {

/// The branches of the script's two `case` statements.
struct CompletionCases {
    std::string commands;
    std::string values;
};

void add_cases(const CommandEntry& command, const std::string& words, CompletionCases& cases) {
    std::string commands;
    for (const CommandEntry& inner : command.commands) {
        commands.append(commands.empty() ? "" : " ").append(inner.name);
    }
    std::string options;
    for (const OptionEntry& option : command.options) {
        std::string choices = option.value.find('|') != std::string::npos ? option.value : "";
        std::ranges::replace(choices, '|', ' ');
        for (const std::string& name : option.is_positional ? std::vector<std::string>{} : option.names) {
            options.append(options.empty() ? "" : " ").append(name);
            if (!option.value.empty()) {
                cases.values.append("    '").append(words).append(" ").append(name);
                cases.values.append("') choices='").append(choices).append("' ;;\n");
            }
        }
    }
    cases.commands.append("        '").append(words).append("') commands='").append(commands);
    cases.commands.append("' options='").append(options).append("' ;;\n");
    for (const CommandEntry& inner : command.commands) {
        add_cases(inner, words + " " + inner.name, cases);
    }
}

} // namespace

std::string bash_completion(const CommandEntry& program) {
    CompletionCases cases;
    add_cases(program, program.name, cases);
    // Where it offers nothing, the shell completes the name of a file.
    return R"sh(# Completion of keepsake for bash, from "keepsake help --completion".
_keepsake() {
    local current=${COMP_WORDS[COMP_CWORD]} line=keepsake commands='' options='' choices word i
    for ((i = 0; i < COMP_CWORD; i++)); do
        word=${COMP_WORDS[i]}
        if [[ $line == keepsake && $word == help ]]; then
            continue
        elif [[ -n $word && " $commands " == *" $word "* ]]; then
            line+=" $word"
        fi
        case $line in
)sh" + cases.commands +
           R"sh(        esac
    done
    case "$line ${COMP_WORDS[COMP_CWORD - 1]}" in
)sh" + cases.values +
           R"sh(    *) if [[ $current == -* ]]; then choices=$options; else choices=$commands; fi ;;
    esac
    # shellcheck disable=SC2207
    COMPREPLY=($(compgen -W "$choices" -- "$current"))
}
complete -o default -F _keepsake keepsake
)sh";
}

} // namespace cli
