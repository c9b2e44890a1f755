package ownercmd

import (
	"strings"
	"testing"

	"trimtab.dev/trimtab/internal/cli/kit/kittest"
)

func TestSet(t *testing.T) {
	set := kittest.Command{New: NewSet, Client: kittest.Cluster(t, kittest.Shop)}
	var lines []string
	for _, args := range []string{
		"deploy/api --memory 1Gi --dry-run",
		"deploy/api --cpu 100m --memory 256Mi --dry-run",
		"deploy/api --cpu-request 100m --cpu-limit 2 --profile jvm",
		"deploy/api --memory 1Gi -o yaml",
		"deploy/api --memory 1024Mi",
		"deploy/api --cpu-request 300m",
		"deploy/api -c proxy --exclude --mode oncreate",
		"deploy/api -c proxy --exclude=false --mode policy --profile none",
		"deploy/api --guaranteed relax",
		"deploy/api --guaranteed policy",
		"deploy/api --cpu-min 250m --memory-min 4Gi",
		"deploy/api --cpu-max 2",
		"deploy/api --cpu-min none",
		"deploy/api --cpu auto",
		"deploy/api --tuning auto",
		"sts/db --keep",
		"sts/db --tuning auto -c postgres",
		"ds/fresh --memory-limit 64Mi",
	} {
		lines = append(lines, "set -n shop --timeout 0 "+args)
	}
	kittest.Golden(t, "set", set.Transcript(t, lines...))
}

func TestSetRefusesBadInputAndWritesNothing(t *testing.T) {
	c := kittest.Cluster(t, kittest.Shop)
	export := kittest.Command{New: NewExport, Client: c}
	before := export.Run(t, "export", "-A").Stdout
	var transcript strings.Builder
	for _, args := range []string{
		"deploy/api", "deploy/api --memory 512MB", "deploy/api --memory 512m", "deploy/api --cpu 1,5", "deploy/api --cpu 0",
		"deploy/api --cpu-request 2 --cpu-limit 1 --memory-request 2Gi --memory-limit 1Gi", "deploy/api --cpu 1 --cpu-limit 2",
		"deploy/api --cpu-request= --cpu-limit 2", "deploy/api --tuning auto --cpu 1", "deploy/api --tuning auto --keep",
		"deploy/api --guaranteed burstable", "deploy/api --keep", "deploy/api --profile java", "deploy/api -c web --cpu 1", "sts/db --cpu 1", "deploy/nope --cpu 1",
		"deploy/api --cpu-min 2 --cpu-max 1", "deploy/api --cpu-min 1 --cpu 2", "deploy/api --memory-min 512m",
		"sts/db -c postgres --cpu 1 --restart", "cj/report --cpu 1 --restart",
	} {
		result := kittest.Command{New: NewSet, Client: c}.Run(t, strings.Fields("set -n shop "+args)...)
		if result.Code == 0 {
			t.Errorf("accepted: %s", args)
		}
		transcript.WriteString(result.String() + "\n")
	}
	kittest.Golden(t, "set-refusals", transcript.String())
	if after := export.Run(t, "export", "-A").Stdout; after != before {
		t.Errorf("a refused change was stored:\n%s", after)
	}
}

func TestPauseAndResume(t *testing.T) {
	c := kittest.Cluster(t, kittest.Shop)
	kittest.Golden(t, "pause", kittest.Command{New: NewPause, Client: c}.Transcript(t,
		"pause -n shop api", "pause -n shop api --for 2d --dry-run=server", "pause -n shop api --until 2026-03-03T09:00:00+01:00",
		"pause -n shop api --until tomorrow", "pause -n shop api --for 0", "pause -n shop api --for 1h -- true", "pause -n shop api --",
		"pause -n shop -- true", "pause -n shop api true", "pause -n shop api --dry-run -- true",
	)+"\n"+kittest.Command{New: NewResume, Client: c}.Transcript(t, "resume -n shop api", "resume -n shop api", "resume -n shop deploy/nope"))
}

func TestExpect(t *testing.T) {
	var lines []string
	for _, args := range []string{
		"", "--from 2027-11-26 --for 4d --at-least declared", "--from 2027-11-26 --for 5d --at-least 1.5x",
		"deploy/api --cron @daily --time-zone Europe/Berlin --for 90m --cpu 2",
		"deploy/api -c proxy --from 2027-11-26T08:00 --time-zone Asia/Tokyo --for 12h --memory 1Gi --name sale --dry-run -o yaml",
		"", "sts/db -o json", "--cancel all-2027-11-26-0000", "--cancel nope",
		"--from 2020-01-01 --for 1d --at-least declared", "--from friday --for 1d --at-least declared", "--at-least declared", "--for 1h",
		"--for 40d --at-least declared", "--for 1h --at-least double", "--for 1h --cpu 2", "--cron nightly --for 1h --at-least declared",
		"--cron @daily --time-zone Berlin --for 1h --at-least declared", "--cron @daily --from 2027-11-26 --for 1h --at-least declared",
		"deploy/nope --for 1h --cpu 2", "deploy/api -c nope --for 1h --cpu 2", "deploy/api --for 1h --cpu 500", "--for 1h --at-least 2x --name Sale",
	} {
		lines = append(lines, strings.TrimSpace("expect -n shop "+args))
	}
	kittest.Golden(t, "expect", kittest.Command{New: NewExpect, Client: kittest.Cluster(t, kittest.Shop)}.Transcript(t, lines...))
}

func TestExport(t *testing.T) {
	export := kittest.Command{New: NewExport, Client: kittest.Cluster(t, kittest.Shop)}
	kittest.Golden(t, "export", export.Transcript(t,
		"export -n shop", "export -n shop api", "export -n office -o json"))
}

func TestOneSizeForADaemonSetMustServeEverySizeOfNode(t *testing.T) {
	set := kittest.Command{New: NewSet, Client: kittest.Cluster(t, kittest.Variants)}
	kittest.Golden(t, "variants", set.Transcript(t, "set -n system --timeout 0 ds/logs --memory 256Mi"))
}

func TestImportVPA(t *testing.T) {
	imports := kittest.Command{New: NewImport, Client: kittest.Cluster(t, kittest.Shop)}
	kittest.Golden(t, "import", imports.Transcript(t,
		"import vpa -n shop -f testdata/vpas.yaml --export", "import vpa -n shop -f testdata/vpas.yaml", "import vpa -f ../kit/kittest/shop.yaml"))
}
