package io.shardline.cli;

import io.netty.util.NetUtil;
import io.shardline.local.Ports;
import io.shardline.server.ProxyOptions;
import java.net.InetSocketAddress;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The options that say where a proxy listens. */
final class Endpoints {
    @Option(
            names = "--listen",
            paramLabel = "HOST:PORT",
            converter = HostAndPort.class,
            description = "Where MySQL clients connect (default: 127.0.0.1:6033).")
    private InetSocketAddress listen = Ports.loopback(6033);

    @Option(
            names = "--http",
            paramLabel = "HOST:PORT",
            converter = HostAndPort.class,
            description = "Where the status page, /metrics, /healthz and /readyz are served (default: 127.0.0.1:9633).")
    private InetSocketAddress http = Ports.loopback(9633);

    ProxyOptions proxyOptions() {
        return new ProxyOptions(listen, http, 0, System.getenv());
    }

    boolean areLoopback() {
        return listen.getAddress().isLoopbackAddress() && http.getAddress().isLoopbackAddress();
    }

    static String text(InetSocketAddress address) {
        return NetUtil.toSocketAddressString(address);
    }

    static final class HostAndPort implements ITypeConverter<InetSocketAddress> {
        private static final Pattern FORM = Pattern.compile("(\\[.+]|[^:]+):(\\d{1,5})");
        private static final int LAST_PORT = 65_535;

        @Override
        public InetSocketAddress convert(String text) {
            Matcher parts = FORM.matcher(text);
            if (!parts.matches() || Integer.parseInt(parts.group(2)) > LAST_PORT) {
                throw new TypeConversionException("'" + text + "' is not HOST:PORT, such as 127.0.0.1:6033");
            }
            InetSocketAddress address = new InetSocketAddress(parts.group(1), Integer.parseInt(parts.group(2)));
            if (address.isUnresolved()) {
                throw new TypeConversionException("unknown host '" + parts.group(1) + "'");
            }
            return address;
        }
    }
}
