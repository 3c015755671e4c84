package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/pflag"
)

var completionCommand = &command{
	name:      "completion",
	arguments: "SHELL",
	summary:   "print the completions for bash, zsh or fish",
	about:     "Prints a script that completes commands and flags. The packages install it for you.",
	examples:  []example{{"inquest completion bash", "to be sourced from .bashrc"}},
}

// The scripts list all commands, so this one is defined after that list.
func init() {
	completionCommand.define = func(*pflag.FlagSet) func(*invocation) error {
		return func(call *invocation) error {
			shells := map[string]func(io.Writer){"bash": completeBash, "zsh": completeZsh, "fish": completeFish}
			write := shells[strings.ToLower(strings.Join(call.arguments, " "))]
			if write == nil {
				return errors.New("completion needs one of bash, zsh and fish")
			}
			write(call.stdout)
			return nil
		}
	}
}

func completeBash(w io.Writer) {
	var names []string
	fmt.Fprint(w, "_inquest() {\n\tlocal words word=${COMP_WORDS[COMP_CWORD]}\n\tcase ${COMP_WORDS[1]} in\n")
	for _, c := range commands {
		names = append(names, c.name)
		flags, _ := c.flags()
		words := "--help"
		for _, flag := range listFlags(flags) {
			words += " --" + flag.Name
		}
		fmt.Fprintf(w, "\t%s) words='%s' ;;\n", c.name, words)
	}
	fmt.Fprintf(w, `	esac
	if ((COMP_CWORD == 1)); then
		words='%s --help --version'
	elif [[ $word != -* ]]; then
		return
	fi
	COMPREPLY=($(compgen -W "$words" -- "$word"))
}
complete -o default -F _inquest inquest
`, strings.Join(names, " "))
}

func completeZsh(w io.Writer) {
	fmt.Fprint(w, "#compdef inquest\n\nif ((CURRENT == 2)); then\n\tlocal -a names=(\n")
	for _, c := range commands {
		fmt.Fprintf(w, "\t\t%s\n", shellescape.Quote(c.name+":"+c.summary))
	}
	fmt.Fprint(w, "\t)\n\t_describe command names\n\treturn\nfi\nshift words\n((CURRENT--))\ncase $words[1] in\n")
	for _, c := range commands {
		fmt.Fprintf(w, "%s) _arguments \\\n", c.name)
		flags, _ := c.flags()
		for _, flag := range listFlags(flags) {
			value, usage := pflag.UnquoteUsage(flag)
			spec := "*--" + flag.Name + "[" + strings.NewReplacer("[", `\[`, "]", `\]`).Replace(usage) + "]"
			if value != "" {
				spec += ":" + strings.ReplaceAll(value, ":", `\:`) + ":_files"
			}
			fmt.Fprintf(w, "\t%s \\\n", shellescape.Quote(spec))
		}
		fmt.Fprint(w, "\t'*:path:_files' ;;\n")
	}
	fmt.Fprint(w, "esac\n")
}

func completeFish(w io.Writer) {
	for _, c := range commands {
		fmt.Fprintf(w, "complete -c inquest -n __fish_use_subcommand -f -a %s -d %s\n", c.name, shellescape.Quote(c.summary))
		flags, _ := c.flags()
		for _, flag := range listFlags(flags) {
			value, usage := pflag.UnquoteUsage(flag)
			if value != "" {
				value = " -r"
			}
			fmt.Fprintf(w, "complete -c inquest -n '__fish_seen_subcommand_from %s' -l %s%s -d %s\n", c.name, flag.Name, value, shellescape.Quote(usage))
		}
	}
}
