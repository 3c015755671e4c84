package excerpt

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A secret is one kind of credential. Its pattern runs only on text that holds one of its
// lower-case hints, since most excerpts hold none. Group 1 is kept; the rest of the match is masked.
type secret struct {
	hints   []string
	pattern func() *regexp.Regexp
	suffix  string
	// assigned says that a hint counts only before ":" or "=".
	assigned bool
}

func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

const (
	assignment = `\\*["']?\s*[:=]\s*`
	// value is quoted, perhaps inside a JSON string, or runs to the next delimiter.
	value = `(?:"(?:[^"\\]|\\.)+|\\+"[^"\\]+|'[^']+|[^\s"'\\&,]+)`
)

var secrets = []secret{
	{hints: []string{"private key"},
		pattern: lazily(`(?s)()-----BEGIN[A-Z ]* PRIVATE KEY[A-Z ]*-----.*?(?:-----END[A-Z ]*-----|$)`)},
	{hints: []string{"@"}, pattern: lazily(`(://)(?:[^\s/"':@]+:(?:\d*[^\s"'/\d@][^\s"'@]*)?(?:@[^\s"'/@]*)*|[^\s/"']+)@`), suffix: "@"},
	{hints: []string{"bearer"}, pattern: lazily(`(?i)(bearer\s+)[\w.~+/=-]{8,}`)},
	{hints: []string{"authorization", "cookie"},
		pattern: lazily(`(?i)((?:authorization|cookie)` + assignment + `\\*["']?(?:(?:basic|bearer|token|digest|apikey|api-key|key|bot|negotiate|ntlm)\s+)?)` +
			`[^\s"'\\]+(?:\s+[\w-]+=[^\s"'\\]+)*`)},
	{hints: []string{"key", "key_base", "token", "secret", "pass", "password", "passwd", "passphrase", "pwd", "credential", "credentials", "sig", "signature"}, assigned: true,
		pattern: lazily(`(?i)((?:(?:api|access|private|secret|auth|account|[?&_])[_-]?key(?:_base)?|token|secret|passw(?:or)?d|passphrase|_pass|_pwd|credentials?|[?&-]sig(?:nature)?)` +
			assignment + `)` + value)},
	{hints: []string{"-password ", "-token ", "-secret ", "-api-key "}, pattern: lazily(`(?i)(--(?:[a-z]+-)*(?:password|token|secret|api-key)\s+)` + value)},
	{hints: []string{"auth"}, assigned: true, pattern: lazily(`((?:"|_)auth` + assignment + `\\*["']?)[\w+/=]{12,}`)},
	// A variable of a Kubernetes manifest has its name and its value apart.
	{hints: []string{"value"}, assigned: true,
		pattern: lazily(`(?i)(name` + assignment + `\\*["']?\w*(?:password|_pass|secret|token|_key)(?:[\s"',]|\\n?)+value` + assignment + `)` + value)},
	{hints: []string{"login "}, pattern: lazily(`(\blogin\s+\S+\s+password\s+)` + value)}, // .netrc
	{hints: []string{"mysql", "sshpass", " login "},
		pattern: lazily(`(mysql\w*\s(?:[^|;&]{0,80}\s)?-p|(?:sshpass|(?:docker|podman|registry|az) login(?:\s[^|;&]{0,80})?)\s+-p\s*)` + value)},
	{hints: []string{"_access_key ", "_session_token "}, pattern: lazily(`(?i)(_(?:access_key|session_token)\s+)[\w/+=]{16,}`)},
	{hints: []string{"password>", "secret>", "token>", "key>"}, pattern: lazily(`(?i)(<\w*(?:password|secret|token|api_?key)>)[^<]+`)},
	{hints: []string{"-u ", "--user "}, pattern: lazily(`(\s(?:-u|--user) +["']?[^\s:]+:)[^\s"'\\]+`)},
	{hints: []string{"sk-", "k_live_", "k_test_"}, pattern: lazily(`(^|[^A-Za-z]|\\[nrt])(?:sk-|[sr]k_(?:live|test)_)[\w-]{12,}`)},
	{hints: []string{"ghp_", "gho_", "ghs_", "ghu_", "ghr_", "github_pat_", "glpat-", "xox", "npm_", "hf_", "gsk_"},
		pattern: lazily(`()(?:(?:gh[posur]_|github_pat_|glpat-|xox[a-z]-)[\w-]{12,}|(?:npm|hf|gsk)_[A-Za-z0-9]{20,})`)},
	{hints: []string{"akia", "asia", "aiza", "ya29."}, pattern: lazily(`()(?:A[KS]IA[0-9A-Z]{16}|(?:AIza|ya29\.)[\w-]{20,})`)},
	{hints: []string{"eyj"}, pattern: lazily(`()eyJ[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]*)?`)},
	{hints: []string{"hooks.slack.com"}, pattern: lazily(`(hooks\.slack\.com/services/)[\w/]+`)},
}

// Redact masks bearer tokens, API keys, passwords, URL credentials and private keys.
func Redact(text string) string {
	lower := strings.ToLower(text)
	var present trigrams
	present.add(lower)
	for _, s := range secrets {
		if slices.ContainsFunc(s.hints, func(hint string) bool { return present.mayHold(hint) && hinted(lower, hint, s.assigned) }) {
			text = s.pattern().ReplaceAllString(text, "${1}[redacted]"+s.suffix)
		}
	}
	return text
}

func hinted(text, hint string, assigned bool) bool {
	for {
		_, after, found := strings.Cut(text, hint)
		if !found || !assigned {
			return found
		}
		if text = strings.TrimLeft(after, "\\\"' \t\r\n"); strings.HasPrefix(text, ":") || strings.HasPrefix(text, "=") {
			return true
		}
	}
}

// trigrams is a hashed set of a text's runs of three bytes. It rules out most hints in one pass, where a search for each takes sixty.
type trigrams [4096]bool

func trigramAt(text string, end int) int {
	return (int(text[end-2])<<7 ^ int(text[end-1])*29 ^ int(text[end])) % len(trigrams{})
}

func (t *trigrams) add(text string) {
	for end := 2; end < len(text); end++ {
		t[trigramAt(text, end)] = true
	}
}

func (t *trigrams) mayHold(hint string) bool {
	for end := 2; end < len(hint); end++ {
		if !t[trigramAt(hint, end)] {
			return false
		}
	}
	return true
}
