# Builds the Linux executable on macOS or Windows, and copies it into this folder:
#   docker build --platform linux/amd64 --output . .
ARG COMPILER=gcc:14
FROM ${COMPILER} AS build
WORKDIR /src
COPY *.c *.h ./
RUN cc -O2 -static -o bot main.c bot.c json.c

FROM scratch
COPY --from=build /src/bot /bot
