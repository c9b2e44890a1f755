# One table for `trimtab calc` and the library chart. A vector has the result that both give, or a part of the error that both give.
- {helper: resources, size: {cpu: 2}, want: {requests: {cpu: 200m}, limits: {cpu: 2}}}
- {helper: resources, size: {cpu: 250m}, ratios: {cpu: 7}, want: {requests: {cpu: 36m}, limits: {cpu: 250m}}}
- {helper: resources, size: {cpu: 5000m}, ratios: {cpu: 7}, want: {requests: {cpu: 715m}, limits: {cpu: 5}}}
- {helper: resources, size: {cpu: 1m}, want: {requests: {cpu: 1m}, limits: {cpu: 1m}}}
- {helper: resources, size: {cpu: 1.1}, want: {requests: {cpu: 110m}, limits: {cpu: 1100m}}}
- {helper: resources, size: {cpu: "0.07"}, ratios: {cpu: 7}, want: {requests: {cpu: 10m}, limits: {cpu: 70m}}}
- {helper: resources, size: {cpu: "010"}, want: {requests: {cpu: 1}, limits: {cpu: 10}}}
- {helper: resources, size: {cpu: 3, memory: 3Gi}, ratios: {cpu: 1.5, memory: 1500m}, want: {requests: {cpu: 2, memory: 2Gi}, limits: {cpu: 3, memory: 3Gi}}}
- {helper: resources, size: {ephemeral-storage: 2Gi}, want: {requests: {ephemeral-storage: 53687091}, limits: {ephemeral-storage: 2Gi}}}
- {helper: resources, size: {ephemeral-storage: 2Gi}, ratios: {ephemeralStorage: 2}, want: {requests: {ephemeral-storage: 1Gi}, limits: {ephemeral-storage: 2Gi}}}
- {helper: resources, size: {memory: 1.5Gi}, want: {requests: {memory: 1536Mi}, limits: {memory: 1536Mi}}}
- {helper: resources, size: {memory: 1G}, ratios: {memory: 3}, want: {requests: {memory: 333333333}, limits: {memory: 1G}}}
- {helper: resources, size: {memory: 2147483648}, ratios: {memory: 2}, want: {requests: {memory: 1Gi}, limits: {memory: 2Gi}}}
- {helper: resources, size: {memory: "129e6"}, ratios: {memory: 2}, want: {requests: {memory: 64500k}, limits: {memory: 129M}}}
- {helper: resources, size: {memory: 3.75Pi}, ratios: {memory: 1.25}, want: {requests: {memory: 3Pi}, limits: {memory: 3840Ti}}}
- {helper: resources, size: {nvidia.com/gpu: 1, hugepages-2Mi: 1Gi}, want: {requests: {nvidia.com/gpu: 1, hugepages-2Mi: 1Gi}, limits: {nvidia.com/gpu: 1, hugepages-2Mi: 1Gi}}}
- {helper: resources, size: {requests: {cpu: 1}}, error: a flat size takes no requests or limits}
- {helper: resources, size: {limits.cpu: 1}, error: a flat size takes no requests or limits}
- {helper: resources, size: {memory: 512MB}, error: MB is not a unit of memory}
- {helper: resources, size: {cpu: 2Gi}, error: Gi is not a unit of CPU}
- {helper: resources, size: {cpu: "1,5"}, error: has a comma}
- {helper: resources, size: {cpu: -1}, error: must be above zero}
- {helper: resources, size: {cpu: lots}, error: is not an amount}
- {helper: resources, size: {memory: 4Pi}, error: than any machine has}
- {helper: resources, size: {ephemeralStorage: 1Gi}, error: "did you mean ephemeral-storage?"}
- {helper: resources, size: {dedicatedCPU: 1}, error: belongs in a quota}
- {helper: resources, size: {cpu: 1}, ratios: {cpu: 0}, error: a ratio must be from 1 to 1000}
- {helper: resources, size: {cpu: 1}, ratios: {memory: 0.5}, error: a ratio must be from 1 to 1000}
- {helper: resources, size: {cpu: 1}, ratios: {cpu: ten}, error: is not a ratio}

- helper: resources
  preset: t1.nano
  size: {cpu: 1}
  want: {requests: {cpu: 100m, memory: 128Mi, ephemeral-storage: 53687091}, limits: {cpu: 1, memory: 128Mi, ephemeral-storage: 2Gi}}
- helper: resources
  preset: m1.4xlarge
  want: {requests: {cpu: 3200m, memory: 256Gi, ephemeral-storage: 53687091}, limits: {cpu: 32, memory: 256Gi, ephemeral-storage: 2Gi}}
- helper: resources
  preset: s1.small
  want: {requests: {cpu: 100m, memory: 2Gi, ephemeral-storage: 53687091}, limits: {cpu: 1, memory: 2Gi, ephemeral-storage: 2Gi}}
- {helper: resources, preset: t1.huge, error: "the series t1, c1, s1, u1, m1 and the sizes nano, micro, small, medium, large, xlarge, 2xlarge, 4xlarge"}

- {helper: quota, size: {cpu: 10, dedicatedCPU: 2}, want: {limits.cpu: 12, requests.cpu: 3}}
- {helper: quota, size: {dedicatedCPU: 1.5}, want: {limits.cpu: 1500m, requests.cpu: 1500m}}
- {helper: quota, size: {memory: 32Gi, storage: 100Gi, hugepages-1Gi: 2Gi}, want: {limits.memory: 32Gi, requests.memory: 32Gi, requests.storage: 100Gi, requests.hugepages-1Gi: 2Gi}}
- {helper: quota, size: {ephemeral-storage: 40Gi, nvidia.com/gpu: 2}, want: {limits.ephemeral-storage: 40Gi, requests.ephemeral-storage: 1Gi, limits.nvidia.com/gpu: 2, requests.nvidia.com/gpu: 2}}
- helper: quota
  size: &bare
    {pods: 50, services: 5, services.loadbalancers: 0, services.nodeports: 1, secrets: 20, configmaps: 9, persistentvolumeclaims: 4,
     replicationcontrollers: 2, resourcequotas: 1, count/jobs.batch: 3, fast.storageclass.storage.k8s.io/requests.storage: 1Ti}
  want: *bare
- {helper: quota, size: {requests.cpu: 1}, error: a flat size takes no requests or limits}

- {helper: heap, size: {memory: 1Gi}, want: -Xms256m -Xmx768m}
- {helper: heap, size: {memory: 1Gi}, ratios: {memory: 8}, want: -Xms128m -Xmx768m}
- {helper: heap, size: {memory: 1G}, want: -Xms238m -Xmx715m}
- {helper: heap, preset: u1.medium, want: -Xms2048m -Xmx6144m}
- {helper: heap, size: {cpu: 1}, error: a heap needs memory}
- {helper: heap, size: {memory: 512m}, error: leaves less than 1Mi for a heap}

- helper: vpaBounds
  min: {cpu: 250m, memory: 256Mi}
  max: {cpu: 5000m, memory: 8Gi}
  want: {minAllowed: {cpu: 25m, memory: 256Mi}, maxAllowed: {cpu: 500m, memory: 8Gi}}
- {helper: vpaBounds, min: {cpu: 250m}, max: {cpu: 5000m}, ratios: {cpu: 7}, want: {minAllowed: {cpu: 36m}, maxAllowed: {cpu: 715m}}}
- {helper: vpaBounds, maxPreset: c1.large, want: {maxAllowed: {cpu: 400m, memory: 4Gi}}}
- {helper: vpaBounds, min: {cpu: 2}, max: {cpu: 1}, error: "cpu: min 2 is above max 1"}
