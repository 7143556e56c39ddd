package io.shardline.config;

import static io.shardline.config.ShopRules.edited;
import static io.shardline.config.ShopRules.parse;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UserRulesTest {
    /** Hashcat's example of what MySQL 8 stores, in hexadecimal. */
    private static final String FROM_MYSQL = "24412430303524F9CC98CE08892924F50A213B6BC571A2C11778C5"
            + "625479393559393965414D45316477456B484F41316E64484742577A2E3162785353526B7554584647562F";

    private static UserRule app(String keys) {
        return parse(edited("password: \"${APP_PASSWORD}\"", keys)).users().get("app");
    }

    @ParameterizedTest
    @CsvSource({
        "*2470C0C06DEE42FD1618BB99005ADCA2EC9D1E19, password",
        "*2470c0c06dee42fd1618bb99005adca2ec9d1e19, password",
        FROM_MYSQL + ", hashcat",
        "0x" + FROM_MYSQL + ", hashcat"
    })
    void aServersHashMatchesItsPasswordAndNotItself(String hash, String password) {
        UserRule user = app("password: '" + hash + "'");

        assertThat(user.password().matches(password.getBytes(UTF_8))).isTrue();
        assertThat(user.password().matches(hash.getBytes(UTF_8))).isFalse();
        assertThat(user.toString()).doesNotContainIgnoringCase(hash.substring(20));
    }

    @Test
    void aNewSaltedHashIsReadBack() {
        byte[] password = "é".repeat(40).getBytes(UTF_8);
        String hash = Password.SaltedHash.of(password).text().value();

        assertThat(app("password: " + hash).password().matches(password)).isTrue();
        assertThat(Password.SaltedHash.of(password).text().value()).isNotEqualTo(hash);
    }

    @ParameterizedTest
    @CsvSource({
        "10.1.2.3, 10.1.2.3, 10.1.2.4",
        "10.1.0.0/17, 10.1.127.255, 10.1.128.0",
        "10.1.2.3/8, ::ffff:10.9.9.9, 11.1.2.3",
        "0.0.0.0/0, 200.1.2.3, ::1",
        "::1, ::1, 127.0.0.1",
        "2001:db8::/33, 2001:db8:7fff::1, 2001:db8:8000::1"
    })
    void hostsHoldAddressesAndNetworks(String host, String inside, String outside) throws UnknownHostException {
        UserRule user = app("password: x, hosts: '" + host + "'");

        assertThat(user.mayConnectFrom(InetAddress.getByName(inside))).isTrue();
        assertThat(user.mayConnectFrom(InetAddress.getByName(outside))).isFalse();
    }

    @Test
    void readsTheLimits() {
        assertThat(app("password: x, max-connections: 9, max-concurrency: 2, queue-timeout: 1s, scatter: deny")
                        .limits())
                .isEqualTo(new UserLimits(9, 2, Duration.ofSeconds(1), UserLimits.Scatter.DENY));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            password: '*2470C0C06DEE42FD1618BB99005ADCA2EC9D1E1' | no whole hash
            password: x, hosts: []                               | the list is empty
            password: x, hosts: localhost                        | is not an address or a network
            password: x, hosts: '10.0.%'                         | is not an address or a network
            password: x, hosts: 10.0.0.010                       | is not an address or a network
            password: x, hosts: '1:::2'                          | is not an address or a network
            password: x, hosts: 10.0.0.0/33                      | has a prefix longer than its address
            password: x, require-tls: true                       | the proxy offers no TLS
            password: x, scatter: no                             | unknown value 'no'
            """)
    void aMistakeIsNamed(String keys, String message) {
        assertThatThrownBy(() -> app(keys)).hasMessageContaining(message).hasMessageNotContaining("2470C0");
    }
}
