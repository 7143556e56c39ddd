package io.shardline.server.session;

import io.netty.channel.EventLoop;
import io.shardline.protocol.HandshakeResponse;

/** Who is connected: a login that has been checked, and the connection that it came on. */
public record Client(long connectionId, String host, HandshakeResponse login, EventLoop loop) {}
