# A whole contest: run `docker compose up` in this folder, and open the link that it prints.
services:
  arena:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      args:
        BASE: ${ARENA_BASE:-python:3.13-slim}
    # The arena marks its bots' images with the host's name, so the name must outlast the container.
    hostname: arena
    init: true
    restart: unless-stopped
    stop_grace_period: 1m
    ports:
      # ARENA_LISTEN=0.0.0.0:8000 lets other machines in.
      - ${ARENA_LISTEN:-127.0.0.1:8000}:8000
    volumes:
      - data:/data
      # Bots run in containers beside this one. Rootless Docker and Podman have their socket elsewhere.
      - ${ARENA_ENGINE_SOCKET:-/var/run/docker.sock}:/var/run/docker.sock
    security_opt:
      # SELinux would otherwise keep this container from the engine's socket.
      - label=disable
    healthcheck:
      test: [CMD, python3, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/health')"]
      interval: 1m
      timeout: 30s
      start_period: 1m

volumes:
  data:
