package io.shardline.server;

import java.net.InetSocketAddress;
import java.util.Map;

/**
 * What a proxy needs besides its rules.
 *
 * @param listen where MySQL clients connect; port 0 picks a free one
 * @param http where metrics and health are served; port 0 picks a free one
 * @param eventLoops the number of network threads; 0 means one for every two cores
 * @param environment the values of the rules' {@code ${NAME}} references
 */
public record ProxyOptions(
        InetSocketAddress listen, InetSocketAddress http, int eventLoops, Map<String, String> environment) {}
