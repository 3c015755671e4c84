package ingest

import (
	"compress/bzip2"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"
)

// What coverage says of a log that someone has put away.
const (
	CompressedByHand = "the log was compressed by hand; decompress it"
	JournalMissing   = "the run has a result, but its journal is missing"
)

// CompressedEndings are what the usual tools add to a file's name.
var CompressedEndings = []string{".gz", ".xz", ".bz2", ".zst"}

// compressedFormat returns the format that would read f once it is decompressed, or nil.
// A file with its original beside it hides nothing, and has none.
func (u *Unit) compressedFormat(f *File) *Format {
	ending := filepath.Ext(f.Path)
	if !slices.Contains(CompressedEndings, ending) {
		return nil
	}
	original := strings.TrimSuffix(f.Path, ending)
	if _, err := os.Lstat(original); err == nil {
		return nil
	}
	return u.options.formatOf(original, decompressedHead(f, ending), false)
}

// decompressedHead is empty for xz and for damage, which leaves only the name to go by.
func decompressedHead(packed io.Reader, ending string) []byte {
	var text io.Reader
	switch ending {
	case ".gz":
		reader, err := gzip.NewReader(packed)
		if err != nil {
			return nil
		}
		text = reader
	case ".bz2":
		text = bzip2.NewReader(packed)
	case ".zst":
		reader, err := zstd.NewReader(packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20))
		if err != nil {
			return nil
		}
		defer reader.Close()
		text = reader
	default:
		return nil
	}
	head, _ := io.ReadAll(io.LimitReader(text, headSize))
	return head
}
