self-hosted-runner:
  labels: [gpu, cpu]
