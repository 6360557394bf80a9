# The arena builds this. It adds Node.js to its own image, which has the bridge.
ARG NODE=node:22-slim
FROM ${NODE} AS node

FROM arena-python
COPY --from=node /usr/local/bin/node /usr/local/bin/node
WORKDIR /bot
COPY . .
# The CPU time of Node's helper threads is charged to the bot, so there is only one.
CMD ["python", "-m", "arena_sdk.bridge", "node", "--v8-pool-size=1", "main.js"]
