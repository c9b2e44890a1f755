# Every target builds with the same settings, so that Kubernetes' libraries compile once.
export CGO_ENABLED := 0

IMAGE ?= localhost/trimtab:dev
ARCH ?= $(shell go env GOARCH)
SEEDS ?= 20000
RUNS ?= 50
MODULES := . bench tools

.PHONY: help build generate test soak stress e2e e2e-v2 e2e-install lint demo bench bench-traces bench-templates fit bench-joint bench-live bench-scale bench-soak image dist sandbox cluster

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / {printf "  %-13s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

build: ## Build bin/trimtab
	go build -o bin/trimtab ./cmd/trimtab

generate: ## Rewrite the generated files
	tools/generate.sh

# Vetting analyses every dependency again, so it is left to the target lint.
test: ## Run the pure tests and the sandbox tests
	go test -vet=off -timeout 20m ./...
	go -C tools test -vet=off ./...
	go -C bench test -vet=off ./...

soak: ## Play the twin test on SEEDS fresh seeds
	go test -vet=off -count 1 -timeout 0 -v ./test/twin -first 0 -seeds $(SEEDS)

stress: ## Play RUNS rescues of 30 pods, with busy processors, lagging watches and an operator that gets killed
	go test -vet=off -count 1 -timeout 0 -v ./test/faults -run UnderStress -runs $(RUNS) -burners $$(getconf _NPROCESSORS_ONLN)

e2e: ## Run the tests on a real kubelet (root on Linux, or E2E_KUBECONFIG=file)
	go test -vet=off -tags e2e -count 1 -timeout 2h -run '$(RUN)' -v ./test/e2e

e2e-v2: export E2E_V2_NODES ?= 2
e2e-v2: e2e ## Run them on cgroup v2 nodes in QEMU; E2E_V2_NODES=2 is their number, RUN=pattern picks tests

e2e-install: ## Install from a registry, serve the console over TLS and upgrade an earlier release, on a real kubelet; RUN=pattern picks tests
	go test -vet=off -tags e2e -count 1 -timeout 1h -run '$(or $(RUN),TestInstall)' -v ./test/e2e -installs

lint: ## Run go vet and golangci-lint on every module, tests included
	@lint=$$(go run ./test/programs/fetch golangci-lint) && for module in $(MODULES); do \
		echo "lint $$module" && (cd $$module && go vet -tags e2e ./... && "$$lint" run ./...) || exit 1; \
	done

demo: ## Watch Trimtab fix a small shop in the sandbox, or play a usage trace with TRACE=file
	@echo "Building the demo. The first build compiles Kubernetes' libraries and takes a few minutes." >&2
	@go build -o bin/ ./cmd/trimtab ./test/demo && exec bin/demo $(if $(TRACE),-trace "$$TRACE")

bench: bench-traces bench-templates bench-joint bench-live bench-scale bench-soak ## Run every benchmark

bench-traces: ## Replay TRACES="a.csv b.csv.gz" under VPA's recommender and under Trimtab; charts go to dist/bench
	@go -C bench build -o ../bin/bench-traces ./traces && exec bin/bench-traces -out dist/bench $(TRACES)
	go test -run '^$$' -bench Replay -benchtime 1x ./internal/backtest/replay

fit: ## Refit Adaptive's weights on TRACES="a.csv b.csv.gz", and rewrite the file that holds them; FLAGS=-h lists the options
	@go -C bench build -o ../bin/fit ./fit && exec bin/fit -o internal/engine/strategy/weights.go $(FLAGS) $(TRACES)

bench-templates: ## Compare sizes for templates with KRR's rule on TRACES, and time the edit of 1,000 and 10,000 manifests
	@go -C bench build -o ../bin/bench-templates ./templates && $(if $(TRACES),bin/bench-templates $(TRACES),true)
	go test -run '^$$' -bench Manifests -benchtime 1x ./internal/user/proposal

bench-joint: ## Compare joint mode with the plain HPA on busy mornings, and on any TRACES
	@go -C bench build -o ../bin/bench-joint ./joint && exec bin/bench-joint $(TRACES)

bench-live: ## Run Trimtab and VPA in turn on 10,000 simulated pods; FLAGS=-h lists the sizes
	@go -C bench build -o ../bin/bench-live ./live && exec bin/bench-live $(FLAGS)

bench-scale: ## Time the operator's loop in process, at up to 150,000 pods
	go test -run '^$$' -bench Check -benchtime 3x -timeout 30m ./internal/operator/controller/sizing

bench-soak: ## Churn workloads under the operator, and print its memory; FLAGS=-h lists the lengths
	@go -C bench build -o ../bin/bench-soak ./soak && exec bin/bench-soak $(FLAGS)

image: ## Build the image IMAGE into dist/trimtab.tar without Docker; PUSH=1 pushes it, ARCH=arm64 cross-builds
	GOOS=linux GOARCH=$(ARCH) go build -ldflags '-s -w' -o dist/trimtab ./cmd/trimtab
	go -C tools run ./image -tag "$(IMAGE)" -arch $(ARCH) -o ../dist/trimtab.tar $(if $(PUSH),-push) ../dist/trimtab:/trimtab

dist: ## Build a release into dist/: archives, images, charts and checksums; see docs/contributing.md
	tools/dist.sh

sandbox: ## Keep an empty sandbox with the operator up until Ctrl-C
	@go build -o bin/sandbox ./test/sandbox/up && exec bin/sandbox

cluster: ## Keep an empty cluster with a real kubelet up until Ctrl-C (root on Linux); E2E_V2_NODES=2 for cgroup v2
	@go build -o bin/cluster ./test/cluster/up && exec bin/cluster
