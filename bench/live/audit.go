package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
)

const resizeResource = "pods/resize"

// Only the contenders act as service accounts.
const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
  - level: Metadata
    userGroups: ["system:serviceaccounts"]
    verbs: [create, update, patch, delete, deletecollection]
`

// audit counts a contender's writes from the API server's own log, refused ones and dry runs too.
type audit struct {
	dir  string
	read int64
}

func newAudit() (*audit, error) {
	dir, err := os.MkdirTemp("", "trimtab-audit-")
	if err != nil {
		return nil, err
	}
	a := &audit{dir: dir}
	return a, os.WriteFile(a.policy(), []byte(auditPolicy), 0o600)
}

func (a *audit) policy() string { return filepath.Join(a.dir, "policy.yaml") }
func (a *audit) log() string    { return filepath.Join(a.dir, "audit.log") }
func (a *audit) remove() error  { return os.RemoveAll(a.dir) }

func (a *audit) flags() []string {
	return []string{"--audit-policy-file=" + a.policy(), "--audit-log-path=" + a.log(), "--audit-log-maxsize=100000"}
}

// take returns the writes since the last call, by resource.
func (a *audit) take() (map[string]int, error) {
	file, err := os.Open(a.log())
	if err != nil {
		return nil, err
	}
	defer file.Close()
	_, seekErr := file.Seek(a.read, io.SeekStart)
	data, err := io.ReadAll(file)
	if err := errors.Join(seekErr, err); err != nil {
		return nil, err
	}
	data = data[:bytes.LastIndexByte(data, '\n')+1] // the rest is still being written
	a.read += int64(len(data))
	writes := map[string]int{}
	for line := range bytes.Lines(data) {
		var event struct {
			ObjectRef struct{ Resource, Subresource string }
		}
		if err := json.Unmarshal(line, &event); err != nil {
			return nil, fmt.Errorf("reading the audit log: %w", err)
		}
		writes[path.Join(event.ObjectRef.Resource, event.ObjectRef.Subresource)]++
	}
	return writes, nil
}
