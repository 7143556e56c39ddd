package io.shardline.server.client;

import io.shardline.server.access.ListenerContexts;
import io.shardline.server.access.Logins;
import io.shardline.server.access.Shares;

/** What a client passes on its way in. */
public record Entrance(ListenerContexts tls, Logins logins, Shares shares) {}
