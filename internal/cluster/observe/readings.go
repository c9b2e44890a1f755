package observe

import (
	"bytes"
	"encoding/json"
	"errors"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
	"k8s.io/apimachinery/pkg/api/resource"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"

	"trimtab.dev/trimtab/internal/engine/size"
)

// readings is one answer for one namespace. It never changes.
type readings struct {
	pods map[string]podReading
	// containers holds those of all pods, in one allocation.
	containers []containerReading
	err        error
}

type podReading struct {
	name       string
	at         time.Time
	containers []containerReading
}

type containerReading struct {
	name  string
	usage size.Usage
}

// protobufMagic begins each of Kubernetes' answers in protobuf.
var protobufMagic = []byte("k8s\x00")

// parseReadings adds a PodMetricsList to the readings by namespace. It reads the wire format itself and takes
// names over from the previous answer: the generated decoder builds every pod's labels, which was a third of a check's garbage.
func parseReadings(answer []byte, into map[string]*readings, previous *readings) error {
	p := readingsParser{into: into, previous: previous}
	if envelope, ok := bytes.CutPrefix(answer, protobufMagic); ok {
		p.eachField(p.field(envelope, envelopeRaw), listItems, p.pod)
		return p.err
	}
	var list metricsv1beta1.PodMetricsList
	if err := json.Unmarshal(answer, &list); err != nil {
		return err
	}
	encoded, err := list.Marshal()
	p.eachField(encoded, listItems, p.pod)
	return errors.Join(err, p.err)
}

// These are the numbers of the fields in Kubernetes' messages.
const (
	envelopeRaw                              protowire.Number = 2
	listItems                                protowire.Number = 2
	podMetadata, podTimestamp, podContainers protowire.Number = 1, 2, 4
	metadataName, metadataNamespace          protowire.Number = 1, 3
	timestampSeconds                         protowire.Number = 1
	containerName, containerUsage            protowire.Number = 1, 2
	entryKey, entryValue, quantityText       protowire.Number = 1, 2, 1
)

// readingsParser keeps its first error, and reads nothing after that.
type readingsParser struct {
	into     map[string]*readings
	previous *readings
	err      error
}

func (p *readingsParser) pod(message []byte) {
	metadata := p.field(message, podMetadata)
	name, namespace := p.field(metadata, metadataName), p.field(metadata, metadataNamespace)
	own := p.into[string(namespace)]
	if own == nil {
		own = &readings{pods: map[string]podReading{}}
		if len(p.into) == 0 {
			own = &readings{pods: make(map[string]podReading, len(p.previous.pods)), containers: make([]containerReading, 0, len(p.previous.containers))}
		}
		p.into[string(namespace)] = own
	}
	before, first := p.previous.pods[string(name)], len(own.containers)
	p.eachField(message, podContainers, func(container []byte) {
		usage, complete := p.usage(container)
		if !complete {
			return
		}
		known := ""
		if i := len(own.containers) - first; i < len(before.containers) {
			known = before.containers[i].name
		}
		own.containers = append(own.containers, containerReading{reuse(known, p.field(container, containerName)), usage})
	})
	reading := podReading{name: reuse(before.name, name), containers: own.containers[first:]}
	if timestamp := p.field(message, podTimestamp); len(timestamp) > 0 {
		seconds, _ := protowire.ConsumeVarint(p.field(timestamp, timestampSeconds))
		reading.at = time.Unix(int64(seconds), 0) //nolint:gosec // The field is an int64.
	}
	own.pods[reading.name] = reading
}

func reuse(known string, text []byte) string {
	if known == string(text) {
		return known
	}
	return string(text)
}

// usage reports whether the container has a reading of each resource.
func (p *readingsParser) usage(container []byte) (usage size.Usage, complete bool) {
	var found [len(size.Resources)]bool
	p.eachField(container, containerUsage, func(entry []byte) {
		for _, r := range size.Resources {
			if string(p.field(entry, entryKey)) != string(r.Name()) {
				continue
			}
			amount, err := resource.ParseQuantity(string(p.field(p.field(entry, entryValue), quantityText)))
			usage[r], found[r], p.err = amount.AsApproximateFloat64(), true, errors.Join(p.err, err)
		}
	})
	usage[size.CPU] *= float64(size.Core)
	return usage, found[size.CPU] && found[size.Memory]
}

// field returns the last value of a field, as protobuf has it, or nothing.
func (p *readingsParser) field(message []byte, number protowire.Number) (last []byte) {
	p.eachField(message, number, func(value []byte) { last = value })
	return last
}

// eachField visits the values of one field. A text or a message comes without its length.
func (p *readingsParser) eachField(message []byte, number protowire.Number, visit func(value []byte)) {
	for len(message) > 0 && p.err == nil {
		found, kind, length := protowire.ConsumeField(message)
		if length < 0 {
			p.err = protowire.ParseError(length)
			return
		}
		if found == number {
			_, _, tag := protowire.ConsumeTag(message)
			value := message[tag:length]
			if kind == protowire.BytesType {
				value, _ = protowire.ConsumeBytes(value)
			}
			visit(value)
		}
		message = message[length:]
	}
}
