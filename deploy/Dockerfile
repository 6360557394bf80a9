# The arena's server. Build it from the top of the repository: docker build -f deploy/Dockerfile .
ARG BASE=python:3.13-slim
FROM ${BASE}

# .dockerignore chooses the files.
COPY . /source
ARG EXTRAS=cluster
RUN python3 -m pip install --no-cache-dir --disable-pip-version-check --root-user-action=ignore "/source[${EXTRAS}]"

# It runs as root, since whoever can use the engine's socket is as good as root anyway. No bot runs in this container.
ENV ARENA_HOME=/data PYTHONUNBUFFERED=1
WORKDIR /data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["arena"]
CMD ["serve", "--host", "0.0.0.0"]
