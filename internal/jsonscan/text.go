package jsonscan

import (
	"bytes"
	"encoding/binary"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/go-faster/jx"
)

// Prose returns the text of message content: a string, or a list of blocks with a "text" field.
func Prose(raw []byte) string {
	c := On(raw)
	if c.Is(jx.String) {
		text, _ := c.decoder.StrAppend(make([]byte, 0, len(raw))) // room for all, since prose is full of escapes
		return string(text)
	}
	var texts []string
	for range c.Elements {
		for key := range c.Fields {
			if string(key) == "text" {
				texts = append(texts, c.Text())
			}
		}
	}
	return strings.Join(texts, "\n")
}

// Blank reports whether raw is a string of nothing but white space.
func Blank(raw []byte) bool {
	if len(raw) < 2 || raw[0] != '"' {
		return false
	}
	const longestEscape = len(`\u0020`)
	for rest := raw[1 : len(raw)-1]; len(rest) > 0; {
		start := string(rest[:min(len(rest), longestEscape)])
		char, _, after, err := strconv.UnquoteChar(start, '"')
		if err != nil || !unicode.IsSpace(char) {
			return false
		}
		rest = rest[len(start)-len(after):]
	}
	return true
}

// LoneSurrogate returns the index of the first \uXXXX escape in raw that is half a surrogate pair, or -1.
// Decoders hide these by substituting U+FFFD, but model APIs refuse them.
func LoneSurrogate(raw []byte) int {
	if !hasUnicodeEscape(raw) {
		return -1
	}
	for at := 0; at < len(raw); {
		next := bytes.IndexByte(raw[at:], '\\')
		if next < 0 {
			break
		}
		at += next
		high := surrogateAt(raw[at:])
		switch {
		case high == 0:
			at += 2
		case utf16.DecodeRune(high, surrogateAt(raw[at+6:])) == '\uFFFD':
			return at
		default:
			at += 12
		}
	}
	return -1
}

// hasUnicodeEscape tests eight positions at once. bytes.Contains would stop at every \n and \" of a tool's output.
func hasUnicodeEscape(raw []byte) bool {
	const eachByte = 0x0101010101010101
	for ; len(raw) > 8; raw = raw[8:] {
		misses := (binary.LittleEndian.Uint64(raw) ^ eachByte*'\\') | (binary.LittleEndian.Uint64(raw[1:]) ^ eachByte*'u')
		if (misses-eachByte)&^misses&(eachByte*0x80) != 0 { // one byte is zero
			return true
		}
	}
	return bytes.Contains(raw, []byte(`\u`))
}

// surrogateAt returns the surrogate whose escape opens raw, or 0.
func surrogateAt(raw []byte) rune {
	if len(raw) < 6 || raw[1] != 'u' || raw[0] != '\\' || raw[2]|0x20 != 'd' {
		return 0
	}
	unit, err := strconv.ParseUint(string(raw[2:6]), 16, 16)
	if err != nil || !utf16.IsSurrogate(rune(unit)) {
		return 0
	}
	return rune(unit)
}
