# Two hubs behind one address, two workers, PostgreSQL, Redis and S3. It has not been run: see docs/scaling.md.
name: sheaf

x-sheaf: &sheaf
  build: .
  image: sheaf
  init: true
  restart: unless-stopped

x-broker: &broker redis://:${REDIS_PASSWORD:?}@broker:6379/0

services:
  proxy:
    image: nginx:1.28-alpine
    restart: unless-stopped
    ports: ["127.0.0.1:8787:8787"]
    configs: [{ source: proxy, target: /etc/nginx/conf.d/default.conf }]
    networks: [fleet]
    depends_on: [hub]

  hub:
    <<: *sheaf
    command: [serve, --workers, "0"]
    deploy: { replicas: 2 }
    stop_grace_period: 30s
    environment:
      SHEAF_PUBLIC_URL: ${SHEAF_PUBLIC_URL:-http://127.0.0.1:8787}
      SHEAF_FLEET_URL: http://proxy:8787
      SHEAF_BROKER_URL: *broker
      SHEAF_DATABASE_URL: postgresql://sheaf:${POSTGRES_PASSWORD:?}@postgres/sheaf
      SHEAF_REDIS_URL: redis://bus:6379/0
      SHEAF_STORAGE_URL: s3://sheaf
      AWS_ENDPOINT_URL: http://s3:8333
      AWS_REGION: us-east-1
      <<: &keys
        AWS_ACCESS_KEY_ID: sheaf
        AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8787/readyz')"]
      start_period: 60s
    networks: [fleet, stores]
    depends_on:
      postgres: { condition: service_healthy }
      s3: { condition: service_healthy }
      broker: { condition: service_started }
      bus: { condition: service_started }

  # It knows the broker and nothing else, and has no way to the stores.
  worker:
    <<: *sheaf
    command: [worker]
    deploy: { replicas: 2 }
    stop_grace_period: 130s
    environment:
      SHEAF_BROKER_URL: *broker
    networks: [fleet]
    depends_on: [broker]

  # Neither Redis needs to remember anything.
  broker:
    image: redis:7.2-alpine
    restart: unless-stopped
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?}"]
    networks: [fleet]

  bus:
    image: redis:7.2-alpine
    restart: unless-stopped
    command: [redis-server, --save, ""]
    networks: [stores]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: sheaf
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, sheaf]
      interval: 5s
    volumes: ["postgres:/var/lib/postgresql/data"]
    networks: [stores]

  s3:
    image: chrislusf/seaweedfs
    restart: unless-stopped
    command: [server, -dir=/data, -s3, -master.telemetry=false]
    environment: *keys
    healthcheck:
      # Makes the bucket, if it is not there yet.
      test: [CMD-SHELL, "echo 's3.bucket.create -name sheaf' | weed shell; echo s3.bucket.list | weed shell | grep sheaf"]
      interval: 10s
      start_period: 60s
    volumes: ["s3:/data"]
    networks: [stores]

configs:
  proxy:
    content: |
      server {
          listen 8787;
          # URLs hold search queries and upload tickets.
          access_log off;
          error_log stderr crit;
          resolver 127.0.0.11 valid=5s;
          location / {
              set $$hubs hub;
              proxy_pass http://$$hubs:8787;
              proxy_http_version 1.1;
              client_max_body_size 0;
              proxy_request_buffering off;
              proxy_buffering off;
              proxy_read_timeout 330s;
          }
      }

networks:
  fleet:
  stores: { internal: true }

volumes:
  postgres:
  s3:
