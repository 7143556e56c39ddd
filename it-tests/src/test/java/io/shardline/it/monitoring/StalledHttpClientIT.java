package io.shardline.it.monitoring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.TestRules;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** It waits out the limit on a request, which costs the build less here, where other tests run meanwhile. */
class StalledHttpClientIT {
    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @Test
    void holdsUpNobodyAndIsHungUpOn() throws IOException {
        TestProxy proxy = cluster.proxy(TestRules.fourShards(Admin.TABLES));
        try (Socket stalled = new Socket(InetAddress.getLoopbackAddress(), proxy.httpPort())) {
            stalled.setSoTimeout(120_000);
            stalled.getOutputStream().write("GET /hea".getBytes(StandardCharsets.US_ASCII));

            assertThatCode(() -> proxy.http("/healthz")).doesNotThrowAnyException();
            assertThat(stalled.getInputStream().read()).isEqualTo(-1);
        }
    }
}
