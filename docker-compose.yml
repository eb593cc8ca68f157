# docker compose up                  the store, the API and CPU workers
# docker compose --profile gpu up    and a GPU worker
#
# The API is published on 127.0.0.1. To publish it further, set TALLYTREE_HOST and TALLYTREE_API_KEYS.
name: tallytree

x-tallytree: &tallytree
  build:
    context: .
    target: cpu
  init: true
  restart: unless-stopped
  environment: &environment
    TALLYTREE_REDIS_URL: redis://store:6379/0
    # These come from your shell or from .env, where they are set.
    TALLYTREE_ALLOW_ANONYMOUS:
    TALLYTREE_ALLOWED_HOSTS:
    TALLYTREE_API_KEYS:
    TALLYTREE_CORS_ORIGINS:
    TALLYTREE_GRACE_SECONDS:
    TALLYTREE_HEADER_SECONDS:
    TALLYTREE_JOB_SECONDS:
    TALLYTREE_LEASE_SECONDS:
    TALLYTREE_LEAST_UPLOAD_RATE:
    TALLYTREE_LOG_FORMAT:
    TALLYTREE_MAX_ANSWERS:
    TALLYTREE_MAX_BYTES_PER_KEY:
    TALLYTREE_MAX_CANDIDATES:
    TALLYTREE_MAX_MATRIX_CANDIDATES:
    TALLYTREE_MAX_EDGES:
    TALLYTREE_MAX_GPU_BYTES:
    TALLYTREE_MAX_JOBS_PER_KEY:
    TALLYTREE_MAX_NAME_LENGTH:
    TALLYTREE_MAX_NESTING:
    TALLYTREE_MAX_PARSED_BYTES:
    TALLYTREE_MAX_QUEUED_BYTES:
    TALLYTREE_MAX_QUEUED_JOBS:
    TALLYTREE_MAX_REQUESTS_PER_MINUTE:
    TALLYTREE_MAX_RESAMPLING_SECONDS:
    TALLYTREE_MAX_STORED_EDGE_BYTES:
    TALLYTREE_MAX_TRIES:
    TALLYTREE_MAX_UNPACKED_BYTES:
    TALLYTREE_MAX_UPLOAD_BYTES:
    TALLYTREE_MAX_VERTICES:
    TALLYTREE_QUEUE_SECONDS:
    TALLYTREE_RETENTION_SECONDS:
    TALLYTREE_ROOT_PATH:
    TALLYTREE_TRUSTED_PROXIES:
    TALLYTREE_UPLOAD_IDLE_SECONDS:
    TALLYTREE_WARM_UP:
  volumes:
    - files:/data
  depends_on:
    store:
      condition: service_healthy

x-worker: &worker
  <<: *tallytree
  healthcheck:
    test: [CMD, tallytree, worker, --check]
    interval: 15s
    timeout: 10s
    start_period: 30s

services:
  # It has no password, so it stays on the internal network.
  store:
    image: valkey/valkey:8-alpine
    command: >-
      valkey-server --appendonly yes --appendfsync always
      --maxmemory ${TALLYTREE_MAX_STORE_BYTES:-4gb} --maxmemory-policy noeviction
    restart: unless-stopped
    volumes:
      - store:/data
    healthcheck:
      test: [CMD-SHELL, valkey-cli ping | grep -q PONG]
      interval: 5s
      timeout: 3s
      start_period: 1m

  api:
    <<: *tallytree
    command: [serve, --workers, "0"]
    environment:
      <<: *environment
      TALLYTREE_PUBLISHED_HOST: ${TALLYTREE_HOST:-127.0.0.1}  # beyond loopback, the API starts only with keys
    ports:
      - ${TALLYTREE_HOST:-127.0.0.1}:${TALLYTREE_PORT:-8000}:8000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s
      timeout: 5s
      start_period: 30s

  quick-worker:
    <<: *worker
    command: [worker, --queue, quick]

  cpu-worker:
    <<: *worker
    command: [worker, --queue, cpu]

  gpu-worker:
    <<: *worker
    profiles: [gpu]
    build:
      context: .
      target: cuda
    command: [worker, --queue, gpu]
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]

volumes:
  files:
  store:
