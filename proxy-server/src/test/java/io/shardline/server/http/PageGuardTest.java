package io.shardline.server.http;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.net.InetAddresses;
import com.sun.net.httpserver.Headers;
import java.net.InetAddress;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PageGuardTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            127.0.0.1 | localhost:9633         |                 |                    | true
            127.0.0.1 | 127.0.0.1              |                 |                    | true
            ::1       | [::1]:9633             |                 |                    | true
            127.0.0.1 | shop.example:9633      |                 |                    | false
            127.0.0.1 | 127.0.0.1.shop.example |                 |                    | false
            127.0.0.1 |                        |                 |                    | false
            127.0.0.1 | localhost              | X-Forwarded-For | 192.0.2.1          | false
            0.0.0.0   | localhost              |                 |                    | false
            192.0.2.1 | localhost              |                 |                    | false
            0.0.0.0   | shop.example           | Authorization   | basic b3BzOsOpOjE= | true
            0.0.0.0   | shop.example           | Authorization   | Basic b3BzOng=     | false
            0.0.0.0   | shop.example           | Authorization   | Basic b3Bz         | false
            0.0.0.0   | shop.example           | Authorization   | Basic !            | false
            """)
    void onlyARequestFromThisMachineNeedsNoLogin(
            String listening, String host, String header, String value, boolean admitted) {
        Headers request = new Headers();
        if (host != null) {
            request.set("Host", host);
        }
        if (header != null) {
            request.set(header, value);
        }
        PageGuard guard = new PageGuard(
                InetAddresses.forString(listening),
                (user, password, client) -> user.equals("ops") && password.equals("é:1"));
        assertThat(guard.admits(request, InetAddress.getLoopbackAddress())).isEqualTo(admitted);
    }
}
