# Builds the Linux executable on macOS or Windows, and copies it to where bot.toml looks for it:
#   docker build --platform linux/amd64 --output target/release .
ARG COMPILER=rust:1
FROM ${COMPILER} AS build
WORKDIR /src

# The dependencies get a layer of their own, so that a change in src/ does not compile them again.
COPY .cargo .cargo
COPY vendor vendor
COPY Cargo.* ./
RUN mkdir src && echo 'fn main() {}' > src/main.rs && cargo bot
COPY . .
RUN touch src/main.rs && cargo bot

FROM scratch
COPY --from=build /src/target/release/bot /bot
CMD ["/bot"]
