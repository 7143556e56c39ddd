package io.shardline.server.access;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** What each user has of this proxy. The counts outlive rules edits, and the limits are given at each call. */
public final class Shares {
    private final Map<String, Places> connections = new ConcurrentHashMap<>();
    private final Map<String, Places> running = new ConcurrentHashMap<>();

    /** One place for each of the user's connections. */
    public Places connections(String user) {
        return connections.computeIfAbsent(user, name -> new Places());
    }

    /** One place for each of the user's sessions that is using the servers. */
    public Places running(String user) {
        return running.computeIfAbsent(user, name -> new Places());
    }
}
