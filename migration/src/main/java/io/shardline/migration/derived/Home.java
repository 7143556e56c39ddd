package io.shardline.migration.derived;

import io.shardline.routing.lex.Dialect;
import io.shardline.routing.schema.Topology;
import java.net.InetSocketAddress;
import java.util.function.Supplier;

/** The proxy in this process. Its topology is a new object after each change. */
public record Home(InetSocketAddress address, Supplier<Topology> topology, Supplier<Dialect> dialect) {}
