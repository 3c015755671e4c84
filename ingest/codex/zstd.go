package codex

import (
	"errors"
	"io"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/inquest/inquest/ingest"
)

// The kinds of damage to a compressed rollout. What comes before it is read.
const (
	TornStream    = "torn-stream"
	CorruptStream = "corrupt-stream"
)

var decoders = sync.Pool{New: func() any {
	// Only a bad option is an error.
	decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(ingest.MaxLine))
	return decoder
}}

// unpacked is the content of a zstd stream. It returns damage as an ingest.Gap, and then ends.
type unpacked struct {
	decoder *zstd.Decoder
	source  tally
	ended   bool
}

// A tally remembers how far the compressed bytes were read, and whether the disk failed.
type tally struct {
	io.Reader
	offset int64
	err    error
}

func (t *tally) Read(p []byte) (int, error) {
	n, err := t.Reader.Read(p)
	t.offset += int64(n)
	if !errors.Is(err, io.EOF) {
		t.err = err
	}
	return n, err
}

func textOf(file *ingest.File) (text io.Reader, release func()) {
	if !IsCompressed(file.Head()) {
		return file, func() {}
	}
	stream := unpack(file)
	return stream, stream.Close
}

func unpack(compressed io.Reader) *unpacked {
	u := &unpacked{decoder: decoders.Get().(*zstd.Decoder), source: tally{Reader: compressed}}
	u.source.err = u.decoder.Reset(&u.source)
	return u
}

func (u *unpacked) Read(p []byte) (int, error) {
	if u.ended {
		return 0, io.EOF
	}
	n, err := u.decoder.Read(p)
	if err == nil || errors.Is(err, io.EOF) || u.source.err != nil {
		return n, err
	}
	u.ended = true
	gap := &ingest.Gap{Kind: CorruptStream, Offset: u.source.offset, Detail: "the compressed stream is corrupt: " + err.Error()}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		gap.Kind, gap.Detail = TornStream, "the compressed stream is cut short"
	}
	return n, gap
}

// Close gives the decoder back.
func (u *unpacked) Close() {
	if u.decoder.Reset(nil) == nil {
		decoders.Put(u.decoder)
	}
}
