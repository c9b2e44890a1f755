package programs

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"trimtab.dev/trimtab/test/process"
)

// download writes the program to target only once its checksum has matched.
func download(ctx context.Context, from source, target string) error {
	sums, err := process.Get(ctx, from.checksum)
	if err != nil {
		return err
	}
	want, ok := checksumOf(string(sums), path.Base(from.url))
	if !ok {
		return fmt.Errorf("%s has no SHA-256 checksum for %s", from.checksum, path.Base(from.url))
	}
	data, err := process.Get(ctx, from.url)
	if err != nil {
		return err
	}
	sum := sha256.Sum256(data)
	if got := hex.EncodeToString(sum[:]); got != want {
		return fmt.Errorf("%s has the checksum %s, but %s was published", from.url, got, want)
	}
	if from.member != "" {
		if data, err = extract(data, from.member); err != nil {
			return fmt.Errorf("unpacking %s: %w", from.url, err)
		}
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return err
	}
	if err := os.WriteFile(target+".part", data, 0o755); err != nil {
		return err
	}
	return os.Rename(target+".part", target)
}

// checksumOf reads a bare checksum, or the file's line of sha256sum's output.
func checksumOf(sums, file string) (string, bool) {
	for line := range strings.Lines(sums) {
		fields := strings.Fields(line)
		if len(fields) == 0 || len(fields[0]) != 2*sha256.Size {
			continue
		}
		if len(fields) == 1 || strings.TrimPrefix(fields[1], "*") == file {
			return strings.ToLower(fields[0]), true
		}
	}
	return "", false
}

func extract(archive []byte, member string) ([]byte, error) {
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return nil, err
	}
	files := tar.NewReader(unzipped)
	for {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			return nil, fmt.Errorf("it holds no %s", member)
		}
		if err != nil {
			return nil, err
		}
		if path.Clean(header.Name) == member {
			return io.ReadAll(files)
		}
	}
}
