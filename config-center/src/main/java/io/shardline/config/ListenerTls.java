package io.shardline.config;

import java.nio.file.Path;

/** The PEM files with which the proxy offers TLS to its clients. */
public record ListenerTls(Path certificate, Path key) {}
