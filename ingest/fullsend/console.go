package fullsend

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"regexp"
	"strings"

	"github.com/inquest/inquest/ingest"
	"github.com/inquest/inquest/ingest/table"
	"github.com/inquest/inquest/internal/excerpt"
)

var (
	// ciPrefix is a time, which `gh run view --log` puts after the job and the step, and GitLab before a stream's number.
	ciPrefix = regexp.MustCompile(`^(?:[^\t]*\t[^\t]*\t)?\x{FEFF}?(\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d))(?: \d\d[OE][ +]| |$)`)
	// ciOpening tells the log of a CI job, where the runner's lines can come after any amount of others.
	ciOpening = regexp.MustCompile(`\dT\d\d:\d\d:\d\d\.\d{7}Z |##\[group\]|Running with gitlab-runner`)
)

// linesOf splits text whose lines can be as long as any record.
func linesOf(text io.Reader) *bufio.Scanner {
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, ingest.MaxLine)
	return lines
}

// cleanLine takes away a line's CI prefix, colours and trailing spaces.
func cleanLine(line []byte) (text string, time table.Time) {
	const kept = 64 << 10
	line = line[:min(len(line), kept)]
	if match := ciPrefix.FindSubmatch(line); match != nil {
		line, time = line[len(match[0]):], table.ParseTime(match[1])
	}
	return strings.TrimRight(excerpt.Printable(string(line)), " "), time
}

// isJobLog looks for a line that only the runner writes: in the first bytes, and further on if those give cause to.
func isJobLog(path string, head []byte) bool {
	if hasRunnerLine(bytes.NewReader(head)) {
		return true
	}
	isJSON := bytes.HasPrefix(head, []byte("{"))
	if isJSON || !bytes.Contains(head, []byte(Name)) && !ciOpening.Match(head) {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return hasRunnerLine(file)
}

// hasRunnerLine cleans only the few lines that hold the right words, as every .log and .txt file comes here.
func hasRunnerLine(console io.Reader) (found bool) {
	lines := linesOf(console)
	for !found && lines.Scan() {
		line := lines.Bytes()
		if bytes.Contains(line, []byte("Creating sandbox: ")) || bytes.Contains(line, []byte("Run directory: ")) {
			found = isRunnerLine(line)
		}
	}
	return found
}

var runName = regexp.MustCompile(`/(?:fs-[\w-]+|agent-.+-\d+-\d+)$`)

func isRunnerLine(raw []byte) bool {
	line, _ := cleanLine(raw)
	return sandboxLine.MatchString(line) || directoryLine.MatchString(line) && runName.MatchString(line)
}
