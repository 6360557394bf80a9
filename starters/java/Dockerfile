# The arena builds this. It adds a small Java runtime and the compiled bot to its own image, which has the bridge.
ARG JDK=eclipse-temurin:21-jdk
FROM ${JDK} AS build
# Name any other module of Java that the bot needs, with commas between. The dump makes each start quicker.
RUN jlink --add-modules java.base --no-header-files --no-man-pages --output /java && /java/bin/java -Xshare:dump
WORKDIR /src
COPY . .
RUN rm -rf classes && javac -d classes -sourcepath . Main.java Bot.java

FROM arena-python
COPY --from=build /java /java
COPY --from=build /src /bot
WORKDIR /bot
CMD ["python", "-m", "arena_sdk.bridge", "/java/bin/java", "@java.options", "-cp", "classes", "Main"]
