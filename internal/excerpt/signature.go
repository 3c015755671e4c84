package excerpt

import "strings"

const signatureLength = 120

// Signature names the trouble that an excerpt reports, the same wherever it happens:
// paths become <path>, and numbers and ids become #.
func Signature(excerpt string) string { return Cut(mask(excerpt, true), signatureLength) }

// WithoutNumbers masks only numbers and ids, so that failures on different paths stay different.
func WithoutNumbers(excerpt string) string { return mask(excerpt, false) }

func mask(text string, paths bool) string {
	var out strings.Builder
	out.Grow(len(text))
	for at := 0; at < len(text); {
		end, digit, slash := at, false, false
		for ; end < len(text) && inWord(text[end], paths); end++ {
			digit = digit || text[end] >= '0' && text[end] <= '9'
			slash = slash || text[end] == '/'
		}
		word := text[at:end]
		switch {
		case word == "":
			end++
			if text[at] != ' ' || at > 0 && text[at-1] != ' ' {
				out.WriteByte(text[at])
			}
		case slash && (word[0] == '/' || strings.Contains(word, ".") || strings.Count(word, "/") > 1):
			out.WriteString("<path>")
		case digit || isCallID(word):
			out.WriteByte('#')
		default:
			out.WriteString(word)
		}
		at = end
	}
	return out.String()
}

// isCallID catches the random ids that happen to have no digit.
func isCallID(word string) bool {
	return len(word) > 20 && (strings.HasPrefix(word, "call_") || strings.HasPrefix(word, "toolu_") || strings.HasPrefix(word, "req_"))
}

func inWord(c byte, paths bool) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' || c == '_' || c == '-' ||
		paths && (c == '/' || c == '.' || c == '~')
}
