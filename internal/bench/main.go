// Bench times inquest beside its peers and prints the result as Markdown. From the repository's root:
//
//	go run ./internal/bench --suite peers,formats --size 200MB
//
// It builds inquest and the corpora in a work folder, and reuses the corpora. The programs of a case
// take turns, each under an empty HOME, and must agree on the token totals. It exits 1 if one failed.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"
)

// bench holds the settings of one invocation.
type bench struct {
	work, inquest, ccusage, claude string
	self                           string // this program, which also serves as two of the peers
	shapeSource                    string
	size                           int64
	rounds                         int
	timeout                        time.Duration
	only                           *regexp.Regexp
	suites                         []string
	progress                       io.Writer
}

func main() {
	if err := run(os.Args[1:], os.Stdout, os.Stderr); err != nil && !errors.Is(err, pflag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(args []string, stdout, stderr io.Writer) error {
	if len(args) == 2 && builtinPeers[args[0]] != nil {
		return builtinPeers[args[0]](args[1], stdout)
	}
	b, err := parseFlags(args, stderr)
	if err != nil {
		return err
	}
	if err := b.prepare(); err != nil {
		return err
	}
	fmt.Fprintf(stdout, "Medians of %d interleaved runs on %s/%s with %d cores, from a warm page cache.\n",
		b.rounds, runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	var failures []error
	for _, name := range b.suites {
		printHeading(stdout, name)
		for _, plan := range suites[name](b) {
			if !b.only.MatchString(plan.title) {
				continue
			}
			fmt.Fprintf(stderr, "%s: %s\n", name, plan.title)
			entries, err := plan.entries()
			if err != nil {
				return fmt.Errorf("%s: %w", plan.title, err)
			}
			results := b.race(entries)
			printRows(stdout, plan.title, results)
			for _, r := range results {
				if r.err != nil {
					failures = append(failures, fmt.Errorf("%s, %s: %w", plan.title, r.name, r.err))
				}
			}
		}
	}
	return errors.Join(failures...)
}

func parseFlags(args []string, stderr io.Writer) (*bench, error) {
	b := &bench{progress: stderr}
	flags := pflag.NewFlagSet("bench", pflag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.StringSliceVar(&b.suites, "suite", []string{"peers"}, "all, or some of "+strings.Join(suiteOrder, ","))
	size := flags.String("size", "1GB", "size of a corpus before compression; the shapes scale with it")
	only := flags.String("only", "", "run only the cases whose title matches this regular expression")
	flags.IntVar(&b.rounds, "runs", 5, "timed runs of each program, after one to warm up")
	flags.DurationVar(&b.timeout, "timeout", 10*time.Minute, "give up on a run after this long")
	flags.StringVar(&b.work, "work", "", "folder for the corpora (default inquest-bench in the user's cache folder)")
	flags.StringVar(&b.claude, "claude", "", "use this folder, which holds projects/, as the Claude Code corpus")
	flags.StringVar(&b.shapeSource, "shape-source", "claude-code", "format of the shapes that any harness can have")
	flags.StringVar(&b.inquest, "inquest", "", "time this binary instead of building one")
	flags.StringVar(&b.ccusage, "ccusage", "", "ccusage's native binary (default: the one under $INQUEST_TOOLS)")
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	if flags.NArg() > 0 {
		return nil, fmt.Errorf("unexpected argument %q", flags.Arg(0))
	}
	bytes, err := humanize.ParseBytes(*size)
	if b.size = int64(bytes); err != nil || b.size <= 0 {
		return nil, fmt.Errorf("--size %s: want a size such as 200MB", *size)
	}
	if b.only, err = regexp.Compile(*only); err != nil {
		return nil, fmt.Errorf("--only: %w", err)
	}
	if b.rounds < 1 {
		return nil, errors.New("--runs must be at least 1")
	}
	if _, ok := sessionFormats[b.shapeSource]; !ok {
		return nil, fmt.Errorf("--shape-source %s: want one of %s", b.shapeSource, strings.Join(sessionSources, ", "))
	}
	if slices.Contains(b.suites, "all") {
		b.suites = suiteOrder
	}
	for _, name := range b.suites {
		if suites[name] == nil {
			return nil, fmt.Errorf("--suite %s: want all, or some of %s", name, strings.Join(suiteOrder, ", "))
		}
	}
	return b, nil
}

// prepare finds or builds the programs.
func (b *bench) prepare() (err error) {
	if b.self, err = os.Executable(); err != nil {
		return err
	}
	if b.work == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return err
		}
		b.work = filepath.Join(cache, "inquest-bench")
	}
	if b.work, err = filepath.Abs(b.work); err != nil {
		return err
	}
	if tools := os.Getenv("INQUEST_TOOLS"); b.ccusage == "" && tools != "" {
		// Only a malformed pattern can fail.
		if found, _ := filepath.Glob(filepath.Join(tools, "harness/node_modules/@ccusage/*/bin/ccusage")); len(found) > 0 {
			b.ccusage = found[0]
		}
	}
	if b.inquest != "" {
		return nil
	}
	b.inquest = filepath.Join(b.work, "inquest.exe") // the suffix is needed on Windows and harmless elsewhere
	fmt.Fprintln(b.progress, "building inquest")
	build := exec.Command("go", "build", "-o", b.inquest, "./cmd/inquest")
	build.Stderr = b.progress
	if err := build.Run(); err != nil {
		return fmt.Errorf("building ./cmd/inquest (run this from the repository's root): %w", err)
	}
	return nil
}

// scratch is a path in the part of the work folder that runs may overwrite.
func (b *bench) scratch(name string) string { return filepath.Join(b.work, "scratch", name) }
