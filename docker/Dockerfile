# From the root of a checkout: docker build -f docker/Dockerfile -t shardline .
FROM maven:3.9-eclipse-temurin-17 AS build
WORKDIR /source
COPY . .
RUN mvn --batch-mode --no-transfer-progress --quiet -Dquick -Dmaven.test.skip --projects distribution --also-make package

FROM eclipse-temurin:17-jre
RUN groupadd --gid 10001 shardline \
    && useradd --uid 10001 --gid 10001 --no-create-home --shell /usr/sbin/nologin shardline \
    && install -d -o 10001 -g 10001 /etc/shardline
COPY --from=build /source/distribution/target/shardline /opt/shardline
ENV PATH=/opt/shardline/bin:$PATH
# A number, so that Kubernetes can tell that it is not root.
USER 10001:10001
WORKDIR /etc/shardline
EXPOSE 6033 9633
HEALTHCHECK --interval=5s --start-period=30s \
    CMD ["bash", "-c", "exec 3<>/dev/tcp/127.0.0.1/9633 && printf 'GET /readyz HTTP/1.0\\r\\nHost: localhost\\r\\n\\r\\n' >&3 && head -n 1 <&3 | grep -q ' 200'"]
ENTRYPOINT ["shardline"]
# A container's own loopback reaches nobody. Who can connect is decided where its ports are published.
CMD ["serve", "--rules", "/etc/shardline/rules.yaml", "--listen", "0.0.0.0:6033", "--http", "0.0.0.0:9633"]
